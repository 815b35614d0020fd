// Each way of running a real order in the editor. The ERP's bookings count.
import { get, node, post, workflow } from '../../harness/workflows';
import { testRun } from '../support/testRuns';

export const ORDER = { order: { number: 'B-4712', total: 25 } };

/** An endpoint that has booked one order: in two steps, and in a third in a sub-workflow. */
export async function withBookedOrder(site, path, options = {}) {
	const at = (name) => `${site.erp.url}/${path}/${name}`;
	const start = node('Start', 'executeWorkflowTrigger', 1.1, { inputSource: 'passthrough' });
	const child = await site.publishErrorWorkflow(
		workflow(`${path}-child`, start, [[post('Invoice', at('Invoice'), '{ of: $json.id }')]]),
	);
	const shop = await site.endpoint(path, {
		parameters: { testWith: 'stored', storedKey: 'B-4712' },
		steps: (step) => [
			get('Find', at('find')),
			{
				...step('Book', "$('Trigger').item.json.body.order"),
				onError: 'continueRegularOutput',
			},
			step('Line', '{ orderId: $json.id }'),
			node('Bill', 'executeWorkflow', 1.2, {
				workflowId: { __rl: true, mode: 'id', value: child },
			}),
			get('Check', `=${at('check')}?invoice={{ $json.id }}`),
		],
		...options,
	});
	await shop.send(path, 'order.created', ORDER);
	await shop.reaches(path, 'done');
	return shop;
}

export const bookings = (shop) => ['Book', 'Line', 'Invoice'].map((name) => shop.got(name).length);

export async function expectNoRealOrderBooked(shop) {
	const whole = await testRun(shop);
	expect(whole.hintOf('Book')).toMatch(/Not sent.*real order.*same as the call that was booked/);
	expect(whole.hintOf('Bill')).toMatch(/Not sent.*Invoice: POST/);
	const invoice = String(shop.got('Invoice')[0].erpId);
	expect([whole.status, shop.got('check')]).toEqual(['success', [{ invoice }, { invoice }]]);

	const pinData = { Trigger: [{ json: whole.outputsOf('Trigger')[0] }] };
	for (const way of [
		{ step: 'Book' },
		{ step: 'Check' },
		{ step: 'Book', after: whole },
		{ step: 'Bill', after: whole },
		{ pinData },
		{ step: 'Line', pinData },
	]) {
		const step = way.step === 'Check' ? 'Line' : (way.step ?? 'Book');
		expect((await testRun(shop, way)).hintOf(step)).toMatch('Not sent');
		expect(bookings(shop)).toEqual([1, 1, 1]);
	}
	return whole;
}
