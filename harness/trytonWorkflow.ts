// Orders into Tryton as an integrator would build it, without any of this package's recipes.
import { CONTEXT, CUSTOMER, LOGIN } from './tryton';
import { code, lookUp, node, post, wire, type Node, type Workflow } from './workflows';

export const CREATE_SALE = 'model.sale.sale.create';
export const CREATE_LINE = 'model.sale.line.create';

const ORDER = "$('Trigger').first().json.body.order";

const AFTER_SECONDS = 20;

const rpc = (url: string, name: string, method: string, params: string): Node =>
	post(name, url, `{ id: 1, method: '${method}', params: [${params}] }`);

function inSession(url: string, name: string, method: string, params: string): Node {
	const step = rpc(url, name, method, `${params}, ${JSON.stringify(CONTEXT)}`);
	const header = { name: 'Authorization', value: "={{ $('Session').first().json.header }}" };
	Object.assign(step.parameters, { sendHeaders: true, headerParameters: { parameters: [header] } });
	return step;
}

export function addTrytonLookUps(flow: Workflow, url: string): void {
	const find = (name: string, model: string, domain: string, fields: string): Node =>
		inSession(url, name, `model.${model}.search_read`, `${domain}, 0, null, null, ${fields}`);
	flow.nodes.push(
		lookUp('Sale in Doubt', AFTER_SECONDS),
		find('Find Sale', 'sale.sale', `[['reference', '=', ${ORDER}.number]]`, "['reference']"),
		// Split Lines reads the sale's id where Tryton answers a `create` with it.
		code(
			'As Created',
			'return $input.first().json.result.map(({ id, reference }) => ({ json: { result: [id], reference } }));',
		),
		lookUp('Line in Doubt', AFTER_SECONDS),
		find(
			'Find Line',
			'sale.line',
			"[['sale', '=', $json.sale], ['product', '=', $json.product]]",
			"['sale', 'product']",
		),
	);
	wire(
		flow,
		'Create Sale > Sale in Doubt > Find Sale > As Created',
		'Create Lines > Line in Doubt > Find Line',
	);
}

/** The steps after the trigger. The lines are the items of one step, with no loop around it. */
export function trytonSteps(url: string): Node[] {
	const create = (name: string, method: string, record: string): Node => ({
		...inSession(url, name, method, `[${record}]`),
		retryOnFail: true,
	});
	const header = `=Session {{ ['${LOGIN[0]}', ...$json.result].join(':').base64Encode() }}`;

	return [
		rpc(url, 'Log In', 'common.db.login', LOGIN.map((part) => JSON.stringify(part)).join(', ')),
		node('Session', 'set', 3.4, {
			assignments: { assignments: [{ name: 'header', type: 'string', value: header }] },
		}),
		inSession(
			url,
			'Find Products',
			'model.product.product.search_read',
			`[['code', 'in', ${ORDER}.line_items.map((line) => line.sku)]], 0, null, null, ['code', 'sale_uom', 'list_price']`,
		),
		create('Create Sale', CREATE_SALE, `{ party: ${CUSTOMER}, reference: ${ORDER}.number }`),
		code(
			'Split Lines',
			`const [sale] = $input.first().json.result;
const products = $('Find Products').first().json.result;
return ${ORDER}.line_items.map(({ sku, quantity }) => {
	const { id, sale_uom, list_price } = products.find(({ code }) => code === sku);
	return { json: { sale, product: id, quantity, unit: sale_uom, unit_price: list_price } };
});`,
		),
		create('Create Lines', CREATE_LINE, '$json'),
	];
}
