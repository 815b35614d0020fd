// Events that version 0.3.0 left half done go on after the update, and book nothing twice.
import { randomUUID } from 'node:crypto';

import { IS_N8N_1 } from '../../harness/provision';
import { connect, WooCommerce } from '../../harness/shops';
import { until } from '../../harness/wait';
import { code, get, post, when, wire } from '../../harness/workflows';
import { standIns } from '../support/connection';
import {
	addLine,
	confirm,
	createOrder,
	ended,
	endWait,
	expectDone,
	KEY,
	lines,
	NUMBER,
	PATIENCE_MS,
	resume,
	SKUS,
	subWorkflow,
} from '../support/scripted';
import {
	afterUpgradeFrom,
	bookings,
	BUSY,
	BUSY_AT_ORDER,
	BUSY_AT_THIRD_LINE,
	IN_DOUBT_AT_THIRD_LINE,
	INBOXES,
	stopAfterLogin,
	stopAt,
	stopInWait,
	WHOLE_ORDER,
} from '../support/upgrade';

/** Other orders take five numbers while this one is stopped. */
const NUMBER_MOVES_ON = [
	{ path: '/last-invoice', untilMended: true, reply: { last: 40 } },
	{ path: '/last-invoice', reply: { last: 45 } },
];

function stopWithReference(setting) {
	const stamped = "reference: $('Reference').first().json.reference, at: $now.toISO()";
	return stopAt(setting, BUSY_AT_THIRD_LINE, {
		steps: (erp) => [
			code('Reference', "return [{ json: { reference: 'R' + Math.random() }, pairedItem: 0 }];"),
			createOrder(erp, `{ ${stamped} }`),
			lines(),
			addLine(erp, `{ ${stamped}, sku: $json.sku }`),
			confirm(erp),
		],
	});
}

function stopAfterNewCustomer(setting) {
	const found = ({ booked }) => (booked('/customer').length > 0 ? { id: 1001 } : {});
	return stopAt(
		setting,
		{ path: '/welcome', ...BUSY },
		{
			rules: [{ path: '/customers', reply: found }],
			steps: (erp) => [
				get('Find Customer', `${erp.url}/customers`),
				when('Known', '$json.id !== undefined'),
				post('Create Customer', `${erp.url}/customer`, "{ name: 'Sample Customer' }"),
				post('Welcome', `${erp.url}/welcome`, '{ customer: $json.id }'),
				createOrder(erp),
			],
			wires: [
				'Trigger > Find Customer > Known > Create Order',
				'Known:1 > Create Customer > Welcome > Create Order',
			],
		},
	);
}

function stopWithRunningNumber(setting, fault) {
	const invoice = "invoice: $('Last Invoice').first().json.last + 1";
	return stopAt(setting, fault, {
		rules: NUMBER_MOVES_ON,
		steps: (erp) => [
			get('Last Invoice', `${erp.url}/last-invoice`),
			createOrder(erp, `{ ${invoice} }`),
			lines(),
			addLine(erp, `{ ${invoice}, sku: $json.sku }`),
			confirm(erp),
		],
	});
}

function stopInCode(setting) {
	const script = ({ url }) => `
		const post = (path, body) => this.helpers.httpRequest({ method: 'POST', url: '${url}' + path, body });
		const { last } = await this.helpers.httpRequest({ url: '${url}/last-invoice' });
		const invoice = last + 1;
		await post('/order', { invoice });
		for (const sku of $input.first().json.body.lines) await post('/line', { invoice, sku });
		return [{ json: { invoice }, pairedItem: 0 }];`;
	return stopAt(setting, BUSY_AT_THIRD_LINE, {
		rules: NUMBER_MOVES_ON,
		steps: (erp) => [code('Book', script(erp)), confirm(erp)],
	});
}

function stopInSubWorkflow(setting) {
	const inner = (erp) => [
		createOrder(erp, '{ number: $json.body.number }'),
		lines("$('Start').first().json.body.lines"),
		addLine(erp),
	];
	return stopAt(setting, BUSY_AT_THIRD_LINE, {
		steps: async (erp) => [await subWorkflow(setting.site, inner(erp)), confirm(erp)],
	});
}

/** The order was booked in euros, and the workflow would now book it in dollars. */
async function stopAfterEdit(setting) {
	const orderIn = (erp, currency) =>
		createOrder(erp, `{ number: ${NUMBER}, currency: '${currency}' }`);
	const { shop, erp } = await stopAt(setting, BUSY_AT_THIRD_LINE, {
		steps: (erp) => [orderIn(erp, 'EUR'), lines(), addLine(erp), confirm(erp)],
	});
	shop.node('Create Order').parameters = orderIn(erp, 'USD').parameters;
	await shop.publish();
	await shop.onEndpoint('unpause');
	await shop.reaches(KEY, 'failed', PATIENCE_MS);
	return { shop, erp };
}

const start = standIns();

/** Version 0.3.0 has booked the order, and heard nothing of its refund. */
async function refundUnheard({ site }) {
	const store = await start(WooCommerce);
	const shop = await connect(site, store, randomUUID());
	const order = await store.place({ paidAt: store.now() });
	await until(() => shop.got().length === 1);
	await shop.drained();
	store.alter(order, 'refund');
	return { shop, store, order };
}

const left = afterUpgradeFrom('0.3.0', {
	refunded: refundUnheard,
	inLoop: (setting) => stopAfterLogin(setting, BUSY_AT_THIRD_LINE),
	withReference: stopWithReference,
	inDoubt: (setting) => stopAfterLogin(setting, IN_DOUBT_AT_THIRD_LINE),
	// On n8n 1, version 0.3.0 cannot get an order into a Wait.
	...(!IS_N8N_1 && { waiting: stopInWait }),
	newCustomer: stopAfterNewCustomer,
	numberBooked: (setting) => stopWithRunningNumber(setting, BUSY_AT_THIRD_LINE),
	numberNotBooked: (setting) => stopWithRunningNumber(setting, BUSY_AT_ORDER),
	inCode: stopInCode,
	inSubWorkflow: stopInSubWorkflow,
	edited: stopAfterEdit,
	async accepted(setting) {
		const order = await stopAfterEdit(setting);
		await order.shop.onEndpoint('pause');
		await resume(order.shop, { acceptChanges: true });
		return order;
	},
});

const TWO_LINES = { orders: 1, lines: 'AB', mails: 0 };
const NOTHING = { orders: 0, lines: '', mails: 0 };

/** Ends the pause and nothing else, since Resume would be a person's help. */
async function expectToGoOn({ shop, erp }, from = TWO_LINES, to = WHOLE_ORDER) {
	expect(bookings(erp)).toEqual(from);
	await shop.onEndpoint('unpause');
	await expectDone(shop);
	expect(bookings(erp)).toEqual(to);
}

/** The different values that the order and its lines have in this field. */
const valuesOf = (erp, field) => [
	...new Set([...erp.booked('/order'), ...erp.booked('/line')].map((body) => body[field])),
];

describe.each(INBOXES)('on the %s inbox', (inbox) => {
	test.concurrent(
		'a save of an old, refunded order runs no refund, and its next refund runs',
		async () => {
			const { shop, store, order } = left[inbox].refunded;
			const outputs = ['order.paid', 'order.refunded'].map((event) => ({ event }));
			shop.trigger.parameters.furtherOutputs = { output: outputs };
			shop.workflow.nodes.push(post('Later', `${shop.site.erp.url}/${shop.step('later')}`));
			wire(shop.workflow, 'Trigger:4 > Later', 'Trigger:5 > Later');
			await shop.publish();
			await until(() => store.hooks.length === 2);

			await store.change(order, 'save');
			await shop.drained();
			expect(shop.got('later')).toEqual([]);
			await store.change(order, 'refund');
			await shop.drained();
			expect(shop.got('later')).toMatchObject([
				{ refund: { id: order.refunds[1].id }, erpIds: { 0: [shop.got()[0].erpId] } },
			]);
		},
	);

	test.concurrent('an order goes on at the third line of a loop, with a new token', async () => {
		const { erp, oldTokens } = left[inbox].inLoop;
		await expectToGoOn(left[inbox].inLoop);
		expect(erp.booked('/line')).toEqual(SKUS.map((sku) => ({ order: 1001, sku })));
		const { authorization } = erp.received('/line').at(-1).headers;
		expect(authorization).toMatch(/^Bearer token-/);
		expect(oldTokens).not.toContain(authorization.replace('Bearer ', ''));
	});

	test.concurrent('lines that carry the time go on with their random reference', async () => {
		const order = left[inbox].withReference;
		await expectToGoOn(order);
		expect(valuesOf(order.erp, 'reference')).toEqual([expect.stringMatching(/^R0\./)]);
	});

	test.concurrent('an order in doubt at its third line asks a person, and goes on', async () => {
		const { shop, erp } = left[inbox].inDoubt;
		await shop.onEndpoint('unpause');
		expect(await ended(shop)).toMatchObject({
			status: 'failed',
			stoppedAt: 'Add Line',
			mayHaveTakenEffect: true,
		});
		expect((await shop.byKey('resume', KEY)).error).toMatch('may have taken effect');
		await resume(shop, { stoppedStep: 'skip' });
		await expectDone(shop);
		expect(bookings(erp)).toEqual(WHOLE_ORDER);
	});

	const inWait = IS_N8N_1 ? test.skip : test.concurrent;
	inWait('an order in a long Wait goes on when the Wait ends', async () => {
		const { shop, erp } = left[inbox].waiting;
		await endWait(shop, erp);
		await expectDone(shop);
		expect(bookings(erp)).toEqual({ orders: 1, lines: '', mails: 1 });
	});

	test.concurrent('an order that has created its customer keeps that branch', async () => {
		const { erp } = left[inbox].newCustomer;
		await expectToGoOn(left[inbox].newCustomer, NOTHING, { ...NOTHING, orders: 1 });
		expect(erp.booked('/customer')).toHaveLength(1);
		expect(erp.booked('/welcome')).toEqual([{ customer: 1001 }]);
	});

	test.concurrent('the lines keep a running number that is booked', async () => {
		const order = left[inbox].numberBooked;
		await expectToGoOn(order);
		expect(valuesOf(order.erp, 'invoice')).toEqual([41]);
	});

	test.concurrent('a running number that was not booked is read again', async () => {
		const order = left[inbox].numberNotBooked;
		await expectToGoOn(order, NOTHING);
		expect(valuesOf(order.erp, 'invoice')).toEqual([46]);
	});

	test.concurrent('a Code step goes on between two writes, with what it had read', async () => {
		const order = left[inbox].inCode;
		await expectToGoOn(order);
		expect(valuesOf(order.erp, 'invoice')).toEqual([41]);
	});

	test.concurrent('an order goes on inside a sub-workflow', async () => {
		await expectToGoOn(left[inbox].inSubWorkflow);
	});

	test.concurrent('an edit that waits for Accept Changes can still be accepted', async () => {
		const { shop, erp } = left[inbox].edited;
		expect(await ended(shop)).toMatchObject({
			status: 'failed',
			summary: expect.stringContaining('currency'),
		});
		expect(bookings(erp)).toEqual(TWO_LINES);
		await resume(shop, { acceptChanges: true });
		await expectDone(shop);
		expect(bookings(erp)).toEqual(WHOLE_ORDER);
	});

	test.concurrent('changes that were accepted need not be accepted again', async () => {
		await expectToGoOn(left[inbox].accepted);
	});
});
