// How much quicker it is, the benchmark says. n8n's debug log shows which requests its router has seen.

import { postSigned } from '../../harness/http';
import { keysUpTo, until } from '../../harness/wait';
import { post, webhook, workflow } from '../../harness/workflows';
import { routed, statusWhileStopping, takesShortWay } from '../support/shortWay';
import { withSite } from '../support/suite';

const BODY = '{"event":"order.created"}';

let site;
withSite((created) => (site = created), { env: { N8N_LOG_LEVEL: 'debug' } });

test("deliveries pass n8n's router by, and get the same answer as through it", async () => {
	const shop = await site.endpoint('short');
	await takesShortWay(site.n8n, shop);
	const before = routed(site.n8n, 'short');
	const answers = await Promise.all(keysUpTo(50).map((key) => shop.send(key)));
	expect([new Set(answers.map(({ text }) => text)), routed(site.n8n, 'short')]).toEqual([
		new Set(['{"status":"stored"}']),
		before,
	]);
	// A browser's request is left to n8n.
	const long = await postSigned(shop.url, 'long', BODY, { Origin: 'https://shop.example' });
	expect([long.status, long.text]).toEqual([200, answers[0].text]);
	await until(() => routed(site.n8n, 'short') === before + 1);
	await until(() => keysUpTo(50).every((key) => shop.keys().includes(key)));
});

test('a new secret and a new path hold within seconds', async () => {
	const shop = await site.endpoint('edited');
	await takesShortWay(site.n8n, shop);
	await site.n8n.editCredential(shop.credentials, { secret: 'another' });
	await until(async () => (await shop.send('old')).status === 401, 20_000);
	const target = { secret: 'another' };
	expect((await shop.send('new', undefined, {}, target)).status).toBe(200);

	shop.trigger.parameters.path = 'moved';
	await shop.publish();
	await until(async () => (await shop.send('gone', undefined, {}, target)).status === 404, 20_000);
	const url = `${site.n8n.url}/webhook/moved`;
	expect((await shop.send('moved', undefined, {}, { ...target, url })).status).toBe(200);
});

test('a path that is given to another node gets its requests whole, and nothing else', async () => {
	const shop = await site.endpoint('given');
	await takesShortWay(site.n8n, shop);
	await site.n8n.unpublish(shop.id);
	await site.n8n.publish(
		workflow('heir', webhook({ path: 'given' }), [
			[post('Tell', `${site.erp.url}/heir`, '$json.body')],
		]),
	);
	await until(() => site.n8n.isLive('given'));
	await until(async () => (await shop.send('first')).text.includes('Workflow was started'), 20_000);
	await Promise.all(keysUpTo(10).map((key) => shop.send(key)));
	await until(() => site.erp.got('heir').length >= 11);
	expect(site.erp.got('heir').map(({ event }) => event)).toEqual(Array(11).fill('order.created'));
});

test('a graceful stop answers a delivery that is under way', async () => {
	const shop = await site.endpoint('stopping');
	await takesShortWay(site.n8n, shop);
	expect(await statusWhileStopping(site.n8n, shop)).toBe(200);
});
