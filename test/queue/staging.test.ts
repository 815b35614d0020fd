// Copies and snapshots of n8n, of a workflow and of the shop, counted in the ERP.
import { randomUUID } from 'node:crypto';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from 'pg';

import { N8n } from '../../harness/n8n';
import { Postgres } from '../../harness/services';
import { connect, Shopify, Stripe, WooCommerce } from '../../harness/shops';
import { Site } from '../../harness/site';
import { inParallel, until } from '../../harness/wait';
import { standIns } from '../support/connection';
import { WARNING, withSite } from '../support/suite';

const sites = {};
const start = standIns();
const snapshot = mkdtempSync(join(tmpdir(), 'snapshot-'));
let postgres;

withSite((created) => (sites['built-in'] = created));
beforeAll(async () => {
	const { n8n, erp, errorWorkflow } = sites['built-in'];
	postgres = await Postgres.create();
	sites.Postgres = Object.assign(new Site(n8n, erp), { errorWorkflow });
	await sites.Postgres.usePostgres({ ...postgres.config, schema: 'inbox' });
});
afterAll(async () => {
	await postgres?.destroy();
	rmSync(snapshot, { recursive: true, force: true });
});

const QUICK = { settings: { fetchSeconds: 10 } };
const warning = (endpoint, text) =>
	until(() => endpoint.alerts(WARNING).find((one) => one.includes(text)));
const booked = (...endpoints) =>
	endpoints
		.flatMap((endpoint) =>
			endpoint.got().map(({ orderNumber }) => Number(orderNumber.replace('#', ''))),
		)
		.sort();
const sold = ({ orders }) => orders.map(({ id }) => id);

async function connected(site, shop, path = randomUUID()) {
	if (shop instanceof Stripe)
		shop.addHook('checkout.session.completed', `${site.n8n.url}/webhook/${path}`);
	return await connect(site, shop, path, QUICK);
}

describe.each(['built-in', 'Postgres'])('with the %s inbox', (inbox) => {
	test.concurrent(
		'a duplicate of a connected workflow books nothing twice, nor does going back',
		async () => {
			const [site, shop] = [sites[inbox], await start(WooCommerce)];
			const original = await connected(site, shop);
			const { credentials } = original.trigger;
			const copy = await site.endpoint(randomUUID(), {
				...{ ...QUICK, outputs: 1, credentials: original.credentials },
				parameters: { routing: 'woocommerce', connect: true },
				edit: ({ nodes }) => Object.assign(nodes[0], { credentials }),
			});
			expect(await warning(copy, 'connected to the same shop')).toMatch(original.path);
			await shop.place();
			await until(() => booked(original).length === 1);

			await site.n8n.unpublish(original.id);
			await shop.place();
			expect([booked(copy), shop.hooks.length]).toEqual([[], 1]);
			expect(await copy.onEndpoint('answer', { answer: 'replaces' })).toEqual({
				endpoint: copy.path,
				answer: 'replaces',
			});
			await until(() => shop.hooks.length === 2);
			await shop.place();
			await until(() => booked(copy).length === 2);

			await site.n8n.unpublish(copy.id);
			shop.add(1);
			await original.publish();
			await until(() => booked(original).length === 2);
			await site.n8n.unpublish(original.id);
			expect(booked(original, copy)).toEqual(sold(shop));
		},
	);

	test.concurrent(
		"a staging shop's orders wait, until the dashboard is told what it is",
		async () => {
			const [site, shop, staging] = [
				sites[inbox],
				await start(WooCommerce),
				await start(WooCommerce),
			];
			const endpoint = await site.endpoint(randomUUID(), {
				credential: { scheme: 'woocommerce' },
				parameters: { routing: 'woocommerce' },
			});
			for (const one of [shop, staging]) {
				one.addHook('order.created', endpoint.url);
				await one.place();
			}
			await staging.place();
			expect(await warning(endpoint, 'may be a copy for testing')).toMatch(staging.url);
			await until(() => booked(endpoint).length === 1);

			const board = await site.dashboard(endpoint);
			await board.submit(await board.follow(await board.open(), 'The shop has moved'));
			await endpoint.drained();
			expect(booked(endpoint)).toEqual(sold(staging));
			await site.n8n.unpublish(endpoint.id);
		},
	);
});

describe("a copy of n8n's folder", () => {
	const stories = [];
	const all = (work, some = stories) => inParallel(some, some.length, work);
	const builtIn = () => stories.filter(({ endpoint }) => endpoint.site === sites['built-in']);
	const expectEachOnce = () =>
		expect(stories.map(({ endpoint }) => booked(endpoint))).toEqual(
			stories.map(({ shop }) => sold(shop)),
		);
	const allBooked = () =>
		all(({ shop, endpoint }) => until(() => booked(endpoint).length >= shop.orders.length));
	const counters = ({ shop }) => JSON.stringify([shop.hooks, ...(shop.metafields ?? [])]);
	const verdictOf = async (site, { credentials }) =>
		(await site.operate(credentials, { resource: 'endpoint', operation: 'getHealth' }))[0];
	let n8n, copy;
	afterAll(() => copy?.destroy());

	async function inPostgres(statementFor) {
		const client = new Client(postgres.config);
		await client.connect();
		const { rows } = await client.query(
			"SELECT tablename FROM pg_tables WHERE schemaname = 'inbox'",
		);
		await client.query(rows.map(({ tablename }) => statementFor(tablename)).join(';'));
		await client.end();
	}

	beforeAll(async () => {
		({ n8n } = sites['built-in']);
		const kinds = [
			['built-in', WooCommerce],
			['built-in', Shopify],
			['built-in', Stripe],
			['Postgres', WooCommerce],
		];
		await all(async ([inbox, Kind]) => {
			const shop = await start(Kind);
			const endpoint = await connected(sites[inbox], shop);
			await shop.place();
			await until(() => booked(endpoint).length === 1);
			await endpoint.drained();
			// This one is open when the snapshot is made.
			endpoint.site.erp.failing.add(endpoint.step('0'));
			await shop.place();
			await endpoint.allStumble();
			stories.push({ shop, endpoint });
		}, kinds);
		await n8n.stop();
		cpSync(n8n.folder, snapshot, { recursive: true });
		await inPostgres((table) => `CREATE TABLE public.saved_${table} AS TABLE inbox.${table}`);
		sites['built-in'].erp.failing.clear();
		await n8n.start();
		await allBooked();
	});

	test('under another address leaves the shop alone, and holds what was open', async () => {
		copy = await N8n.create({
			prepare: ({ folder }) => cpSync(snapshot, folder, { recursive: true }),
			like: n8n,
		});
		await all(
			({ endpoint }) => warning(endpoint, 'It may be a copy, so it leaves the shop alone'),
			builtIn(),
		);
		await all(async (story) => {
			const before = counters(story);
			await story.shop.place();
			await until(() => counters(story) !== before);
		});
		await allBooked();

		const [{ shop, endpoint }] = builtIn().filter((story) => story.shop instanceof WooCommerce);
		const [, created] = shop.messagesFor({ ...shop.orders[0], id: 7 }, 'place');
		await fetch(`${copy.url}/webhook/${endpoint.path}`, {
			method: 'POST',
			...shop.signed(created),
		});
		await until(() => booked(endpoint).includes(7));
		endpoint.got().pop();
		expectEachOnce();
		expect(stories.map((story) => story.shop.hooks.map(({ address }) => address))).toEqual(
			stories.map((story) => [story.endpoint.url]),
		);
	});

	test('that looks the same pauses, and the original goes on', async () => {
		await copy.stop();
		await copy.start({ WEBHOOK_URL: n8n.url });
		await all(({ shop }) => shop.place());
		const inCopy = new Site(copy, sites['built-in'].erp);
		await all(
			({ endpoint }) =>
				until(async () => {
					const { paused, counts } = await verdictOf(inCopy, endpoint);
					return paused && counts.failed >= 2;
				}),
			builtIn(),
		);
		await allBooked();
		await copy.stop();
		expectEachOnce();
		expect(await all(async ({ endpoint }) => (await endpoint.health()).paused)).toEqual(
			stories.map(() => false),
		);
	});

	test('that is put back pauses, and sends the orders since to a person', async () => {
		await n8n.stop();
		rmSync(join(n8n.folder, '.n8n'), { recursive: true });
		cpSync(snapshot, n8n.folder, { recursive: true });
		await inPostgres(
			(table) =>
				`TRUNCATE inbox.${table}; INSERT INTO inbox.${table} OVERRIDING SYSTEM VALUE TABLE public.saved_${table}`,
		);
		await n8n.start();
		// The workflows that the tests had made since are gone.
		for (const site of Object.values(sites)) site.operators.clear();

		await all(async ({ shop, endpoint }) => {
			await until(async () => (await endpoint.health()).counts.failed === shop.orders.length - 1);
			expect((await endpoint.health()).verdict).toMatch('put back to an earlier state');
			for (const { idempotencyKey } of await endpoint.events({ status: 'failed' }))
				await endpoint.byKey('markDone', idempotencyKey);
			await endpoint.onEndpoint('unpause');
			await shop.place();
		});
		await allBooked();
		expectEachOnce();
	});

	test('that has moved needs one Hand Over, and loses no order', async () => {
		await all(({ endpoint }) => endpoint.drained(60_000));
		await n8n.stop();
		await all(({ shop }) => shop.place());
		const address = n8n.url.replace('127.0.0.1', 'localhost');
		await n8n.start({ WEBHOOK_URL: address, N8N_EDITOR_BASE_URL: address });
		await all(async (story) => {
			const { endpoint } = story;
			// A Postgres inbox may be shared, so there the new host name is another n8n, with a code.
			const asks = builtIn().includes(story) ? /It may be a copy/ : /with the code (\w+)/;
			const [, owner = ''] = await until(async () => asks.exec((await endpoint.health()).verdict));
			expect(await endpoint.onEndpoint('handOver', { owner })).toMatchObject({
				endpoint: endpoint.path,
			});
		});
		await allBooked();
		expectEachOnce();
		// In Stripe, only a person can change the address.
		const moved = stories.filter(({ shop }) => !(shop instanceof Stripe));
		expect(moved.map(({ shop }) => shop.hooks.map((hook) => hook.address))).toEqual(
			moved.map(({ endpoint }) => [`${address}/webhook/${endpoint.path}`]),
		);
	});
});
