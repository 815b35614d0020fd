import { example } from '../support/examples';
import { deliver, dispatch, SECRET } from '../support/shop';
import { FAILED, withSite } from '../support/suite';
import { until } from '../support/wait';

let site;
withSite((created) => (site = created));

const chat = () => site.erp.got('messages');
beforeEach(() => void (chat().length = 0));

test('order-to-erp passes the idempotency key on', async () => {
	const credentials = await site.n8n.credential('shopWebhookApi', { secret: SECRET });
	await site.n8n.publish(
		example('order-to-erp', site.erp.url, { 'Shop Webhook Trigger': credentials }),
	);
	await until(() => site.n8n.isLive('shop-orders'));
	const routes = {
		orders: 'order.created',
		'line-items': 'order.line_item.created',
		reservations: 'draft_order.created',
	};
	for (const [route, event] of Object.entries(routes)) {
		await deliver(
			{ url: `${site.n8n.url}/webhook/shop-orders`, secret: SECRET },
			dispatch(route, event),
		);
		const call = await until(() => site.erp.got(route)[0]);
		expect([call.event, call.headers['idempotency-key']]).toEqual([event, route]);
	}
});

test('alert ignores a single failed attempt, and reports a failed event', async () => {
	const errorWorkflow = await site.publishErrorWorkflow(example('alert', site.erp.url));
	const shop = await site.endpoint('alerting', {
		steps: (step) => [step('charge'), step('mail')],
		workflowSettings: { errorWorkflow },
	});
	site.erp.failing.add(shop.step('mail'));
	await shop.send('k');
	await until(
		async () =>
			(await site.n8n.executions(errorWorkflow)).filter(({ status }) => status === 'success')
				.length === 2,
	);
	expect(chat()).toEqual([{ text: expect.stringContaining(FAILED) }]);
});

test('watchdog speaks up about silence, and keeps quiet after a delivery', async () => {
	const shop = await site.endpoint('watched');
	const workflowData = await site.n8n.save(
		example('watchdog', site.erp.url, { 'Get Health': shop.credentials }),
	);
	const run = async () => {
		const { executionId } = await site.n8n.rest('POST', `/workflows/${workflowData.id}/run`, {
			workflowData,
			triggerToStartFrom: { name: 'Every Hour' },
		});
		await until(async () => (await site.n8n.execution(executionId)).status === 'success', 30_000);
		return chat().splice(0);
	};
	expect(await run()).toEqual([
		{ text: expect.stringMatching(/watched: The shop is silent.*never/) },
	]);
	await shop.send('k');
	expect(await run()).toEqual([]);
});

test('support-lookup answers behind a login, and shows markup as text', async () => {
	const shop = await site.endpoint('supported');
	await shop.send('<b>key', 'order.created', { order: { number: 4711 } });
	await shop.reaches('<b>key', 'done');
	const login = await site.n8n.credential('httpBasicAuth', { user: 'support', password: 'pass' });
	await site.n8n.publish(
		example('support-lookup', site.erp.url, { Ask: login, 'Find Events': shop.credentials }),
	);
	const url = `${site.n8n.url}/form/order-lookup`;
	await until(async () => (await fetch(url)).status === 401);

	async function ask(number) {
		const headers = { Authorization: `Basic ${btoa('support:pass')}` };
		const body = new FormData();
		body.set('field-0', number);
		const { formWaitingUrl } = await (await fetch(url, { method: 'POST', headers, body })).json();
		return await until(async () => {
			const page = await (
				await fetch(formWaitingUrl, { headers, signal: AbortSignal.timeout(5000) })
			).text();
			return page.includes('What the inbox knows') && page;
		}, 30_000);
	}
	expect(await ask('4711')).toMatch(/order.created is done.*Key: &lt;b/);
	expect(await ask('9999')).toMatch('No event mentions this number');
});
