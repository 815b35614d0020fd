import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

import { Visitor } from '../../harness/dashboard';
import { ROOT } from '../../harness/provision';
import { Caddy, Nginx, Postgres } from '../../harness/services';
import { dispatch, Shop, SECRET } from '../../harness/shop';
import { inParallel, keysUpTo, range, until } from '../../harness/wait';
import { receiverCases } from '../suites/receiving';
import { QUICK_OFFERS, QUICK_SILENCE, withSite } from '../support/suite';

const KEY = '0123456789abcdef'.repeat(2);

let site, postgres, env;
withSite((created) => (site = created), { clocks: { ...QUICK_OFFERS, ...QUICK_SILENCE } });
beforeAll(async () => {
	postgres = await Postgres.create();
	env = { SHOP_WEBHOOK_POSTGRES: postgres.url('shop_webhook'), SHOP_WEBHOOK_RECEIVER_KEY: KEY };
	await site.usePostgres({ ...postgres.config, receiverKey: KEY });
	site.wayIn = await site.receiver(env);
});
afterAll(() => postgres.destroy());

receiverCases(
	() => site,
	() => env,
);

test('two receivers and n8n share the inbox, and store an event once', async () => {
	const shop = await site.endpoint('shared');
	const ways = [site.wayIn, await site.receiver(env), site.n8n];
	const send = (key) =>
		Promise.all(
			ways.map(({ url }) => shop.send(key, undefined, {}, { url: `${url}/webhook/shared` })),
		);
	const answers = (await inParallel(keysUpTo(40), 4, send)).flat();
	expect(answers.filter(({ ok }) => ok)).toHaveLength(120);
	await shop.drained();
	expect(shop.keys().sort()).toEqual(keysUpTo(40));
	await ways[1].stop();
});

test('a wrong key is an error at the start', async () => {
	await expect(
		site.receiver({ ...env, SHOP_WEBHOOK_RECEIVER_KEY: 'x'.repeat(32) }),
	).rejects.toThrow('The key is wrong');
});

test.each([Caddy, Nginx])(
	'behind the example for %p, the shop notices no restart of n8n or the receiver',
	async (Proxy) => {
		const endpoint = await site.endpoint(Proxy.name);
		// Not by the option, so that the dashboard has a form.
		await until(async () => (await endpoint.onEndpoint('pause')).paused);
		const board = await site.dashboard(endpoint);
		const proxy = await Proxy.create({ n8n: site.n8n.port, receiver: site.wayIn.port });
		const statuses = [];
		const onDelivery = (_, { status }) => statuses.push(status);
		const shop = new Shop(
			{ url: `${proxy.url}/webhook/${endpoint.path}`, secret: SECRET },
			{ speed: 600, onDelivery },
		);
		const send = (name) => Promise.all(range(12).map((n) => shop.send(dispatch(name + n))));
		try {
			await site.wayIn.stop();
			await send('receiver down');
			// n8n itself is reached now, and yet the dashboard is not, even with its login.
			const outside = new Visitor(board.url.replace(site.n8n.url, proxy.url));
			expect([403, 404]).toContain((await outside.open()).status);
			expect(await outside.submit(await board.open())).toMatchObject({
				status: 404,
				text: expect.stringContaining("shop's host name"),
			});
			await site.wayIn.start();
			await until(async () => (await shop.send(dispatch('back'))) && endpoint.logged().length > 0);
			await site.n8n.stop('SIGKILL');
			await send('n8n down');
			await site.n8n.start();
			expect(new Set(statuses)).toEqual(new Set([200]));
			expect((await endpoint.health()).counts.pending).toBe(25);
			// Only n8n knows that there is no such execution.
			expect(await (await fetch(`${proxy.url}/webhook-waiting/999999`)).text()).toMatch('999999');
			for (const path of ['/', '/rest/login', '/healthz', '/webhook/../rest/login'])
				expect((await fetch(proxy.url + path, { method: 'POST' })).status).toBe(404);
		} finally {
			await proxy.destroy();
		}
	},
);

test('behind the Compose example, n8n takes what a receiver cannot', async () => {
	const endpoint = await site.endpoint('unwell');
	const unwell = await site.receiver({ ...env, SHOP_WEBHOOK_POSTGRES: postgres.url('no_inbox') });
	const proxy = await Caddy.create({ n8n: site.n8n.port, receiver: unwell.port });
	const { text } = await endpoint
		.send('k', undefined, {}, { url: `${proxy.url}/webhook/unwell` })
		.finally(() => proxy.destroy());
	expect(text).toMatch('stored');
	await unwell.stop();
});

test("the Compose file is valid, and starts the package's command from n8n's image and volume", () => {
	const options = {
		cwd: join(ROOT, 'examples/compose'),
		env: { ...process.env, SHOP_HOST: 'hooks.example.com', RUNNERS_TOKEN: 'invented' },
		encoding: 'utf8',
	};
	const config = execFileSync('docker-compose', ['-f', 'compose.yaml', 'config'], options);
	expect(config.match(/image: n8nio\/n8n:/g)).toHaveLength(2);
	expect(config).toMatch(/image: n8nio\/runners:/);
	expect(config.match(/N8N_RUNNERS_AUTH_TOKEN: invented/g)).toHaveLength(2);
	expect(config.match(/- n8n:\/home\/node\/.n8n/g)).toHaveLength(2);
	expect(config).toContain(site.n8n.program.replace(site.n8n.folder, '/home/node'));
});
