// An order meets a fault, and others are booked before its next attempt. The ERP must end with what
// undisturbed runs would have given it.
import { randomUUID } from 'node:crypto';

import { until } from '../../harness/wait';
import { code, get, loop, node, post, when } from '../../harness/workflows';
import { PATIENCE_MS, subWorkflow, withParameters, withTimeout } from '../support/scripted';
import {
	bookedValues,
	confirmOrder,
	createInvoice,
	expectAllDone,
	expectRunningNumbers,
	lastNumber,
	NEXT_NUMBER,
	numberingErps,
	ORDER,
	publish,
	sendOrders,
	skusIn,
	splitLines,
} from '../support/severalOrders';

/*
 * A case has the workflow's `steps`, which are followed by Confirm, as a chain unless it has `wires`.
 * `prepare` teaches the ERP further answers. The order A meets the `fault` at a path, if given only
 * with one `sku`. It is a `status`, or else a lost answer. `check` gets the ERP and all orders.
 */

const SECOND_LINE_BUSY = { path: 'lines', sku: 'A2', status: 503 };

const addLines = (erp, fields = '') =>
	post('Add Line', `${erp.url}/lines`, `{ order: $json.order, sku: $json.sku, ${fields} }`);

/** Expects each line once, with what `valueOf` gives for it in this field. */
function expectLines(erp, orders, field, valueOf) {
	const booked = erp.got('lines').map((line) => [line.sku, line[field]]);
	const expected = orders.flatMap((order) =>
		skusIn(order).map((sku) => [sku, valueOf({ order, sku })]),
	);
	expect(booked.sort()).toEqual(expected);
}

function expectInvoicesWithLines(erp, orders) {
	expectRunningNumbers(erp, orders);
	const numberOf = ({ order }) => erp.got('invoices').find((one) => one.order === order).number;
	expectLines(erp, orders, 'invoice', numberOf);
}

const invoiceWithLines = (erp, source = 'Trigger') => [
	lastNumber(erp),
	createInvoice(erp, `$('${source}').first().json.body.number`),
	splitLines(source),
	addLines(erp, `invoice: ${NEXT_NUMBER}`),
];

/** Code with the functions `nextNumber` and `book`, and the order's `order` and `lines`. */
const codeWithErp = (erp, body) =>
	code(
		'Book',
		`const { number: order, lines } = $('Trigger').first().json.body;
		const call = (path, more) => this.helpers.httpRequest({ url: '${erp.url}/' + path, ...more });
		const nextNumber = async () => (await call('last-invoice')).last + 1;
		const book = (path, body) => call(path, { method: 'POST', body });
		${body}
		return [{ json: {} }];`,
	);

const INVOICE_WITH_LINES = {
	'in steps': (erp) => invoiceWithLines(erp),
	'in a sub-workflow': async (erp, site) => [
		await subWorkflow(site, invoiceWithLines(erp, 'Start')),
	],
	'in one Code node': (erp) => [
		codeWithErp(
			erp,
			`const number = await nextNumber();
			await book('invoices', { order, number });
			for (const sku of lines) await book('lines', { order, sku, invoice: number });`,
		),
	],
};

const invoiceCases = Object.entries(INVOICE_WITH_LINES).flatMap(([where, steps]) => [
	[
		`a running number is read anew when its invoice got 503, ${where}`,
		{ steps, fault: { path: 'invoices', status: 503 }, check: expectInvoicesWithLines },
	],
	[
		`lines keep their invoice's number when one got 429, ${where}`,
		{ steps, fault: { ...SECOND_LINE_BUSY, status: 429 }, check: expectInvoicesWithLines },
	],
]);

const NUMBER_FOR_EACH_LINE = {
	fault: { ...SECOND_LINE_BUSY, path: 'invoices' },
	check: (erp, orders) => expectRunningNumbers(erp, orders.flatMap(skusIn), 'sku'),
};

/** All orders are of one customer, whom the ERP does not know at first. */
export const FIND_OR_CREATE = {
	prepare: (erp) =>
		erp.rules.set('customer-search', () => ({
			status: 200,
			body: { id: erp.got('customers')[0]?.erpId ?? null },
		})),
	steps: (erp) => [
		get('Find Customer', `${erp.url}/customer-search?email=ann@example.com`),
		when('Known', '$json.id !== null'),
		post('Create Customer', `${erp.url}/customers`, "{ email: 'ann@example.com' }"),
		post('Create Order', `${erp.url}/orders`, `{ order: ${ORDER}, customer: $json.id }`),
	],
	wires: [
		'Trigger > Find Customer > Known > Create Order > Confirm',
		'Known:1 > Create Customer > Create Order',
	],
	check(erp, orders) {
		expect(bookedValues(erp, 'customers', 'email')).toEqual(['ann@example.com']);
		const [{ erpId }] = erp.got('customers');
		const booked = erp.got('orders').map(({ order, customer }) => [order, customer]);
		expect(booked.sort()).toEqual(orders.map((order) => [order, erpId]));
	},
};

export const READ_CASES = {
	...Object.fromEntries(invoiceCases),
	"lines keep their invoice's number when a read between them got no answer": {
		steps: (erp) =>
			invoiceWithLines(erp).toSpliced(2, 0, withTimeout(get('Stock', `${erp.url}/stock`))),
		fault: { path: 'stock' },
		check: expectInvoicesWithLines,
	},
	'a loop that reads a number for each line uses none twice': {
		...NUMBER_FOR_EACH_LINE,
		steps: (erp) => [
			splitLines(),
			loop('Each Line'),
			lastNumber(erp),
			post(
				'Create Invoice',
				`${erp.url}/invoices`,
				"{ ...$('Each Line').item.json, number: $json.last + 1 }",
			),
		],
		wires: [
			'Trigger > Lines > Each Line > Confirm',
			'Each Line:1 > Last Number > Create Invoice > Each Line',
		],
	},
	'Code that reads a number for each line uses none twice': {
		...NUMBER_FOR_EACH_LINE,
		steps: (erp) => [
			codeWithErp(
				erp,
				"for (const sku of lines) await book('invoices', { sku, number: await nextNumber() });",
			),
		],
	},
	'find-or-create finds the customer whom another order has created meanwhile': {
		...FIND_OR_CREATE,
		fault: { path: 'customers', status: 503, times: 1 },
	},
	'find-or-create goes on with the customer whom it has created itself': {
		...FIND_OR_CREATE,
		fault: { path: 'orders', status: 503 },
	},
};

const DUE = '2027-03-01T12:00:00.000Z';

/** A Data Table with one due date, and a node for it. Version 1 gives dates as `Date`. */
async function onDataTable({ n8n }, parameters) {
	const tables = `/projects/${(await n8n.rest('GET', '/projects/personal')).id}/data-tables`;
	const columns = [{ name: 'due', type: 'date' }];
	const { id } = await n8n.rest('POST', tables, { name: randomUUID(), columns });
	await n8n.rest('POST', `${tables}/${id}/insert`, { data: [{ due: DUE }], returnType: 'count' });
	const dataTableId = { __rl: true, mode: 'id', value: id };
	return node('Terms', 'dataTable', 1, { dataTableId, ...parameters });
}

const dateFromDataTable = (parameters) => ({
	steps: async (erp, site) => [
		await onDataTable(site, parameters),
		splitLines(),
		// In a field of its own, an expression that fails gives nothing, and the line is booked.
		withParameters(addLines(erp), {
			specifyBody: 'keypair',
			bodyParameters: {
				parameters: [
					{ name: 'sku', value: '={{ $json.sku }}' },
					{ name: 'due', value: "={{ $('Terms').first().json.due.toISOString() }}" },
				],
			},
		}),
	],
	fault: SECOND_LINE_BUSY,
	check: (erp, orders) => expectLines(erp, orders, 'due', () => DUE),
});

/** Each line is prepared by a POST with these `response` options, and then booked with `value`. */
const fromAnswer = ({ headers, response, value, expected }) => ({
	prepare: (erp) =>
		erp.rules.set('drafts', (line) => ({ status: 200, books: true, headers: headers(line) })),
	steps: (erp) => [
		splitLines(),
		withParameters(post('Draft', `${erp.url}/drafts`), { options: { response: { response } } }),
		post('Add Line', `${erp.url}/lines`, `{ ...$('Lines').item.json, value: ${value} }`),
	],
	check(erp, orders) {
		expectLines(erp, orders, 'value', expected);
		expect(bookedValues(erp, 'drafts', 'sku')).toEqual(orders.flatMap(skusIn));
	},
});

const PDF = fromAnswer({
	headers: ({ sku }) => ({
		'Content-Type': 'application/pdf',
		'Content-Disposition': `attachment; filename="label-${sku}.pdf"`,
	}),
	response: { responseFormat: 'file' },
	value: '[$binary.data.fileName, $binary.data.mimeType]',
	expected: ({ sku }) => [`label-${sku}.pdf`, 'application/pdf'],
});

const LOCK = fromAnswer({
	headers: ({ sku }) => ({ 'X-Lock-Token': `lock-for-${sku}` }),
	response: { fullResponse: true },
	value: "$json.headers['x-lock-token']",
	expected: ({ sku }) => `lock-for-${sku}`,
});

const SECOND_DRAFT_BUSY = { ...SECOND_LINE_BUSY, path: 'drafts' };

export const VALUE_CASES = {
	"the execution's custom data is there after the fault": {
		steps: (erp) => [
			code('Note', `$execution.customData.set('note', 'for ' + ${ORDER}); return $input.all();`),
			splitLines(),
			addLines(erp),
			code('Recall', "return [{ json: { note: $execution.customData.get('note') ?? null } }];"),
			post('Add Note', `${erp.url}/notes`),
		],
		fault: SECOND_LINE_BUSY,
		check: (erp, orders) =>
			expect(bookedValues(erp, 'notes', 'note')).toEqual(orders.map((order) => `for ${order}`)),
	},
	'a date that was read from a Data Table stays a date': dateFromDataTable({
		operation: 'get',
		returnAll: true,
	}),
	'a date that was put into a Data Table stays a date': dateFromDataTable({
		operation: 'insert',
		columns: { mappingMode: 'defineBelow', value: { due: DUE }, schema: [] },
	}),
	'a PDF keeps its file name when a later step got 503': { ...PDF, fault: SECOND_LINE_BUSY },
	'a PDF keeps its file name when its step was half finished': { ...PDF, fault: SECOND_DRAFT_BUSY },
	"an answer's header is there when a later step got 503": { ...LOCK, fault: SECOND_LINE_BUSY },
	"an answer's header is there when its step was half finished": {
		...LOCK,
		fault: SECOND_DRAFT_BUSY,
	},
};

const withStaticData = (name, body) =>
	code(name, `const data = $getWorkflowStaticData('global'); ${body}`);

const countedInStaticData = (fault) => ({
	steps: (erp) => [
		withStaticData(
			'Last Number',
			'const last = data.last ?? 0; data.last = last + 1; return [{ json: { last } }];',
		),
		...invoiceWithLines(erp).slice(1),
	],
	fault,
	check(erp, orders) {
		expectInvoicesWithLines(erp, orders);
		expect(erp.got('invoices').find(({ order }) => order === 'A').number).toBe(1);
	},
});

export const STATIC_DATA_CASES = {
	"lines that a loop collects in static data are their own order's": {
		steps: (erp) => [
			withStaticData('Begin', 'data.skus = []; return $input.all();'),
			splitLines(),
			loop('Each Line'),
			addLines(erp),
			withStaticData('Collect', 'data.skus = [...data.skus, $json.sku]; return $input.all();'),
			withStaticData('Collected', 'return [{ json: { skus: data.skus.join() } }];'),
			post('Pack', `${erp.url}/parcels`),
		],
		wires: [
			'Trigger > Begin > Lines > Each Line > Collected > Pack > Confirm',
			'Each Line:1 > Add Line > Collect > Each Line',
		],
		fault: SECOND_LINE_BUSY,
		check: (erp, orders) =>
			expect(bookedValues(erp, 'parcels', 'skus')).toEqual(
				orders.map((order) => skusIn(order).join()),
			),
	},
	"a number from static data stays its order's when the invoice got 503": countedInStaticData({
		path: 'invoices',
		status: 503,
	}),
	"a number from static data stays its order's when a line got 503":
		countedInStaticData(SECOND_LINE_BUSY),
};

/**
 * Sets the fault, and returns a function that tells whether A has met it. Unless it has `times`, a
 * status lasts until another order is confirmed, so that one surely comes between.
 */
function setFault(erp, { path, sku, status, times = Infinity }) {
	let met = 0;
	if (!status) {
		erp.block(path, () => met++ === 0);
		return () => met > 0;
	}
	const usual = erp.rules.get(path);
	erp.rules.set(path, (call) => {
		const fits = (call.order ?? 'A') === 'A' && call.sku === sku;
		if (!fits || met >= times || erp.got('confirmations').length > 0) return usual?.(call);
		met++;
		return { status };
	});
	return () => met > 0;
}

/** After A has met its fault, two orders come at once. */
const twoAtOnce = (shop) => sendOrders(shop, ['B', 'C']);

/** B comes between A's attempts, and C after them. Runs that overlap lose static data in any n8n. */
export async function oneAfterTheOther(shop) {
	const saved = () =>
		until(async () => (await shop.executions()).every(({ stoppedAt }) => stoppedAt), PATIENCE_MS);
	await saved();
	await sendOrders(shop, ['B']);
	await expectAllDone(shop, 2);
	await saved();
	await sendOrders(shop, ['C']);
}

/** Adds a test for each case. `site` is a function, since the site exists only once they run. */
export function overtakingCases(site, cases, sendOthers = twoAtOnce) {
	const startErp = numberingErps();
	test.concurrent.each(Object.keys(cases))('%s', async (name) => {
		const { prepare, steps, wires, fault, check } = cases[name];
		const erp = await startErp();
		prepare?.(erp);
		const isMet = setFault(erp, fault);
		const allSteps = [...(await steps(erp, site())), confirmOrder(erp)];
		const shop = await publish(site(), allSteps, { wires });

		await sendOrders(shop, ['A']);
		await until(isMet, PATIENCE_MS, 20);
		await sendOthers(shop);
		await expectAllDone(shop, 3);
		check(erp, ['A', 'B', 'C']);
		expect(bookedValues(erp, 'confirmations', 'order')).toEqual(['A', 'B', 'C']);
	});
}
