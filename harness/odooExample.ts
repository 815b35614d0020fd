// What a user does before the first order: the records in Odoo, and the blanks in the example.
import { ODOO_USER } from './odooServer';
import type { RealOdoo } from './realOdoo';
import { example } from './examples';
import type { N8n } from './n8n';
import type { Credentials, Workflow } from './workflows';

/** The tax rate of each product, by its SKU. */
export const PRODUCTS = { 'MUG-BLUE': 19, 'SHIRT-M': 19, 'BOOK-1': 7, SHIPPING: 19, FEE: 19 };

/** Adds the products, their taxes, and euros. A new database keeps its books in dollars. */
export async function stockOdoo(odoo: RealOdoo): Promise<void> {
	const create = (model: string, records: object[]): Promise<number[]> =>
		odoo.call(model, 'create', { vals_list: records });
	const rates = [...new Set(Object.values(PRODUCTS))];
	const taxes = await create(
		'account.tax',
		rates.map((amount) => ({ name: `VAT ${amount}`, amount })),
	);
	await create(
		'product.product',
		Object.entries(PRODUCTS).map(([sku, rate]) => ({
			name: sku,
			default_code: sku,
			taxes_id: [taxes[rates.indexOf(rate)]],
		})),
	);
	const ids = await odoo.call<number[]>('res.currency', 'search', {
		domain: [['name', '=', 'EUR']],
		context: { active_test: false },
	});
	await odoo.call('res.currency', 'write', { ids, vals: { active: true } });
	await create('product.pricelist', [{ name: 'Euros', currency_id: ids[0] }]);
}

export const odooLogin = (n8n: N8n, odoo: RealOdoo): Promise<Credentials> =>
	n8n.credential('odooApiKeyApi', { url: odoo.url, db: ODOO_USER.db, apiKey: odoo.apiKey });

/** The sender's example with Odoo's address and credential. Its trigger has no credentials yet. */
export function odooExample(sender: string, odoo: RealOdoo, login: Credentials): Workflow {
	const flow = example(`${sender}-to-odoo`, odoo.url);
	for (const step of flow.nodes) if (step.type.endsWith('.httpRequest')) step.credentials = login;
	return flow;
}
