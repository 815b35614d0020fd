// A shop connection against a stand-in, without n8n.

import { SECRET } from '../../harness/shop';
import { Access } from '../../nodes/ShopWebhook/connection/access';
import { askToFetch, serveRequest } from '../../nodes/ShopWebhook/connection/requests';
import { Round } from '../../nodes/ShopWebhook/connection/round';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { accept } from '../../nodes/ShopWebhook/intake/accept';
import { examine } from '../../nodes/ShopWebhook/intake/examine';
import { problemsOf } from '../../nodes/ShopWebhook/policy/health';
import { intakeOf, toSettings } from '../../nodes/ShopWebhook/policy/settings';
import { toCredential } from '../../nodes/ShopWebhook/verify/credential';
import { inParallel, until } from '../../harness/wait';
import { REF } from './inbox';

// Nothing listens there, so a ping fails at once.
export const ADDRESS = 'http://127.0.0.1:1/webhook/shop';

export async function plainTransport({ url, ...sent }) {
	const answer = await fetch(url, { ...sent, redirect: 'manual' });
	return {
		status: answer.status,
		headers: Object.fromEntries(answer.headers),
		raw: Buffer.from(await answer.arrayBuffer()),
	};
}

export function standIns() {
	const started = [];
	afterAll(() => started.forEach((shop) => shop.close()));
	return async (Kind) => started[started.push(await new Kind().start()) - 1];
}

export const idsOf = (orders) => orders.map(({ id }) => id);

/** `wired` are the outputs that have a wire. */
export async function connectedTo(
	inbox,
	shop,
	{ wired = [0], options = {}, routing = shop.sender, further = [], ref = REF, ...more } = {},
) {
	const settings = toSettings(
		{ routing, furtherOutputs: { output: further.map((event) => ({ event })) } },
		options,
	);
	const said = {
		connects: true,
		boundAt: Date.now(),
		routing: JSON.stringify(settings),
		intake: JSON.stringify(intakeOf(settings)),
	};
	const { id } = (await inbox.bind(ref, { ...said, ...more.said })).endpoint;
	await inbox.real.endpoints.noteSender(id, shop.sender);
	const outputs = settings.outputs.map(({ pattern }, n) => ({
		pattern,
		targets: wired.includes(n) ? [{}] : [],
	}));
	await inbox.real.endpoints.noteWiring(id, { routing, outputs });
	const host = {
		ref,
		open: async () => inbox.real,
		lookAtWires: async () => {},
		settings,
		address: ADDRESS,
		me: 'live',
		secret: SECRET,
		transport: plainTransport,
		credential: async () => toCredential({ scheme: shop.sender, secret: host.secret }),
		connectionCredential: async () => shop.credential,
		isClosed: () => false,
		...more,
	};
	const access = new Access(host);
	const endpoint = () => inbox.real.endpoints.endpoint(id);
	const take = async () => {
		// Whatever waits for a time has waited long enough.
		await inbox.query(sql`UPDATE events SET due_at = 0, waits_for = NULL
			WHERE status = 'pending' AND (waits_for IS NULL OR waits_for = 'opening')`);
		return await inbox.take(Date.now(), { settings, endpointId: id });
	};
	/** Runs all that can run, and gives each event with its body. */
	async function run(outcomeOf = () => undefined) {
		const ran = [];
		for (let leases; (leases = await take()).length > 0; )
			for (const lease of leases) {
				const { body } = await inbox.end(lease, outcomeOf(lease), Date.now());
				ran.push({ ...lease, body: JSON.parse(Buffer.from(body)) });
			}
		return ran;
	}
	async function receive(message) {
		const { body, headers } = shop.signed(message);
		const [raw, receivedAt] = [Buffer.from(body), Date.now()];
		const request = { raw, headers: Object.fromEntries(new Headers(headers)) };
		const window = { nowMs: receivedAt, windowSeconds: 300 };
		const genuine = examine(request, await host.credential(), window);
		return (await accept(inbox.real, ref, intakeOf(settings), { ...genuine, raw, receivedAt }))
			.verdict;
	}
	return {
		...inbox,
		endpoint,
		access,
		take,
		run,
		names: async () => (await run()).map(({ name }) => name),
		/** Delivers these messages of the shop's, one after the other. */
		receive: (...messages) => inParallel(messages.flat(), 1, receive),
		id,
		host,
		round: async () => await new Round(host, access, inbox.real, await endpoint()).run(),
		numbers: async () =>
			(
				await inbox.query(
					sql`SELECT order_number FROM events WHERE status = 'pending' AND role = 'opens'`,
				)
			)
				.map(({ orderNumber }) => Number(orderNumber.replace('#', '')))
				.sort((a, b) => a - b),
		told: async () =>
			(await inbox.real.health.takeAnnouncements(id, Date.now())).warnings
				.map(({ message }) => message)
				.join('\n'),
		problems: async () =>
			problemsOf(await inbox.real.health.statistics(await endpoint(), Date.now()), {}, Date.now())
				.map(({ kind }) => kind)
				.filter((kind) => kind !== 'unattended'),
		async ask(wish) {
			const asking = askToFetch(inbox.real, await endpoint(), wish);
			await until(
				async () => await serveRequest(host, access, inbox.real, await endpoint()),
				10_000,
				5,
			);
			return await asking;
		},
	};
}

const LIFE = {
	woocommerce: [
		'order.paid',
		'order.completed',
		'order.edited',
		'order.refunded',
		'order.cancelled',
	],
	shopify: ['orders/updated', 'orders/fulfilled', 'refunds/create'],
	stripe: [],
};

/** What `connectedTo` takes for a workflow that follows an order's whole life. */
export const wholeLife = ({ sender }) => ({
	further: LIFE[sender],
	wired: [0, 1, 2, ...LIFE[sender].map((_, n) => 4 + n)],
});
