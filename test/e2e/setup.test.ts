import { randomUUID } from 'node:crypto';

import { SECRET } from '../../harness/shop';
import { withSite } from '../support/suite';
import { until } from '../../harness/wait';

let site;
withSite((created) => (site = created));

const answer = ({ text }) => JSON.parse(text).status;

describe('the credential', () => {
	test('is tested locally, and says so', async () => {
		const tryOut = async (data) => {
			const { shopWebhookApi } = await site.n8n.credential('shopWebhookApi', data);
			return await site.n8n.rest('POST', '/credentials/test', {
				credentials: { ...shopWebhookApi, type: 'shopWebhookApi', data },
			});
		};
		expect(await tryOut({ secret: 's' })).toEqual({
			status: 'OK',
			message: expect.stringContaining('checked locally'),
		});
		expect(await tryOut({ secret: 's', authentication: 'bearer' })).toEqual({
			status: 'Error',
			message: expect.stringContaining('needs a token'),
		});
		expect((await tryOut({ scheme: 'hmac', secret: 's' })).message).toMatch('"Event ID From"');
	});

	test('can be rotated without publishing again', async () => {
		const shop = await site.endpoint('rotate');
		const accepts = async (secret) => (await shop.send(randomUUID(), 'ping', {}, { secret })).ok;
		expect(await accepts('new')).toBe(false);
		await site.n8n.editCredential(shop.credentials, { secret: 'new', previousSecret: SECRET });
		await until(() => accepts('new'), 20_000);
		expect((await shop.health()).previousSecretMatchedAt).toBeNull();
		expect(await accepts(SECRET)).toBe(true);
		expect((await shop.health()).previousSecretMatchedAt).not.toBeNull();
		await site.n8n.editCredential(shop.credentials, { secret: 'new', previousSecret: '' });
		await until(async () => !(await accepts(SECRET)), 20_000);
	});
});

test('pending events and keys survive a rename, a new path, a new credential and a move to a copy', async () => {
	const shop = await site.endpoint('before', { settings: { paused: true } });
	await shop.send('k');

	const { connections } = shop.workflow;
	shop.workflow.connections = { Renamed: connections.Trigger };
	shop.trigger.name = 'Renamed';
	shop.trigger.parameters.path = 'after';
	shop.url = shop.url.replace('before', 'after');
	await shop.publish();
	expect(answer(await shop.send('k'))).toBe('duplicate');

	const credentials = await site.n8n.credential('shopWebhookApi', { secret: SECRET });
	shop.trigger.credentials = credentials;
	await shop.publish();
	expect(answer(await shop.send('k'))).toBe('duplicate');

	await site.n8n.unpublish(shop.id);
	await until(async () => !(await site.n8n.isLive('after')));
	const copy = await site.endpoint('after', { credentials });
	expect(answer(await copy.send('k'))).toBe('duplicate');
	await shop.reaches('k', 'done');
	expect([shop.keys(), copy.keys()]).toEqual([[], ['k']]);
});

test('further outputs take events by name, by pattern and as the catch-all', async () => {
	const output = [
		{ event: '*' },
		{ event: 'named', pattern: 'customer.*' },
		{ event: 'notification.webhook_disabled' },
	];
	const shop = await site.endpoint('further', {
		parameters: { furtherOutputs: { output } },
		settings: { testDispatches: 'likeReal' },
		outputs: 7,
	});
	const names = ['anything', 'customer.created', 'notification.webhook_disabled'];
	for (const name of names) await shop.send(name, name);
	await shop.send('trial', 'order.created', { _test: true });
	await shop.drained();
	expect(['0', '3', '4', '5', '6'].map(shop.keys)).toEqual([
		['trial'],
		[],
		...names.map((name) => [name]),
	]);
});

test('a single output takes every real event', async () => {
	const shop = await site.endpoint('single', { parameters: { routing: 'single' }, outputs: 1 });
	expect(answer(await shop.send('trial', 'order.created', { _test: true }))).toBe('ignored');
	for (const name of ['a', 'order.created']) await shop.send(name, name);
	await shop.drained();
	expect(shop.keys().sort()).toEqual(['a', 'order.created']);

	expect(answer(await shop.send('nameless', ''))).toBe('stored');
	await until(() => shop.got().some(({ event }) => event === 'unnamed'));
});
