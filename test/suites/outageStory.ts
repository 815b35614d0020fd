// n8n dies, the shop switches its webhook off, and goes on selling.
import { connect, Stripe } from '../../harness/shops';
import { until } from '../../harness/wait';
import { WARNING } from '../support/suite';

const numbersOf = (orders) => orders.map(({ id }) => String(id)).sort();

/** `shops` are started stand-ins, which all go through the same outage. */
export async function expectCatchingUp(site, shops, settings = {}) {
	const stories = [];
	for (const shop of shops) {
		const path = `outage-${shop.sender}`;
		const [old] = shop.add(5, { createdAt: shop.now() - 3_600_000 });
		const base = settings.publicUrl ?? site.n8n.url;
		if (shop instanceof Stripe)
			shop.addHook('checkout.session.completed', `${base}/webhook/${path}`);
		const endpoint = await connect(site, shop, path, { settings });
		const placed = [await shop.place()];
		await until(() => endpoint.got().length === 1);
		await endpoint.drained();
		stories.push({ shop, endpoint, old, placed });
	}

	await site.n8n.stop('SIGKILL');
	let held = 0;
	const paused = Promise.withResolvers();
	for (const { shop, old, placed } of stories) {
		// Stripe does not show who has switched an endpoint off, so the trigger leaves that alone.
		if (!(shop instanceof Stripe)) shop.switchOff();
		placed.push(...shop.add(250));
		for (let seconds = 0; seconds < 25; seconds++) {
			shop.skewMs += 1000;
			placed.push(...shop.add(10));
		}
		old.changedAt = shop.now();
		if (shop.sender === 'woocommerce') shop.add(3, { status: 'checkout-draft' });
		let pages = 0;
		shop.intercept = async (request) => {
			await paused.promise;
			if (!shop.isListing(request)) return;
			if (pages < 8)
				for (const order of placed.slice(7 * pages, 7 * pages + 5)) order.changedAt = shop.now();
			// The second kill comes while this page is awaited.
			if (++pages === 2) await new Promise(() => held++);
		};
	}
	await site.n8n.start();
	// The shops answer only once all is paused: a kill in the middle of a booking is for a look-up.
	for (const { endpoint } of stories)
		await until(async () => (await endpoint.onEndpoint('pause')).paused);
	paused.resolve();
	await until(() => held === shops.length, 240_000);
	await site.n8n.restart('SIGKILL');

	for (const { shop, endpoint, placed } of stories) {
		await until(async () => (await endpoint.onEndpoint('unpause')).paused === false);
		await until(() => endpoint.got().length >= 501, 400_000);
		placed.push(await shop.place());
		await endpoint.drained();
		const booked = endpoint.got().map(({ orderNumber }) => orderNumber.replace('#', ''));
		expect(booked.sort()).toEqual(numbersOf(placed));
		expect(endpoint.got().filter(({ source }) => source === 'fetched')).toHaveLength(500);
		expect(shop.hooks).toMatchObject([{ status: 'active' }]);
		await until(
			() => endpoint.alerts(WARNING).some((one) => one.includes('had to be fetched')),
			180_000,
		);
		expect((await endpoint.health()).problems).toEqual([]);
	}
}
