// Orders into Tryton as an integrator would build it, without any of this package's recipes.
import { CONTEXT, CUSTOMER, LOGIN } from './tryton';
import { code, node, post, type Node } from './workflows';

export const CREATE_SALE = 'model.sale.sale.create';
export const CREATE_LINE = 'model.sale.line.create';

const ORDER = "$('Trigger').first().json.body.order";

/** The steps after the trigger. The lines are the items of one step, with no loop around it. */
export function trytonSteps(url: string): Node[] {
	const rpc = (name: string, method: string, params: string): Node =>
		post(name, url, `{ id: 1, method: '${method}', params: [${params}] }`);
	const inSession = (name: string, method: string, params: string): Node => {
		const step = rpc(name, method, `${params}, ${JSON.stringify(CONTEXT)}`);
		const header = { name: 'Authorization', value: "={{ $('Session').first().json.header }}" };
		Object.assign(step.parameters, {
			sendHeaders: true,
			headerParameters: { parameters: [header] },
		});
		return step;
	};
	const create = (name: string, method: string, record: string): Node => ({
		...inSession(name, method, `[${record}]`),
		retryOnFail: true,
	});
	const header = `=Session {{ ['${LOGIN[0]}', ...$json.result].join(':').base64Encode() }}`;

	return [
		rpc('Log In', 'common.db.login', LOGIN.map((part) => JSON.stringify(part)).join(', ')),
		node('Session', 'set', 3.4, {
			assignments: { assignments: [{ name: 'header', type: 'string', value: header }] },
		}),
		inSession(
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
