// A stand-in for the JSON-2 API of Odoo 19, as far as the example calls it. Its data is invented.
import type { Erp } from './erp';

type Row = Record<string, unknown>;

/** Lets this ERP answer as Odoo does. Gives its records by model. */
export function answerAsOdoo(
	erp: Erp,
	products: string[],
): Record<string, Row[]> & { lose(model: string): void } {
	const models: Record<string, Row[]> = {
		'product.product': products.map((code, n) => ({ id: n + 1, default_code: code })),
		'res.partner': [],
		'sale.order': [],
	};
	const losing = new Set<string>();
	let serial = 100;
	for (const [model, rows] of Object.entries(models)) {
		erp.rules.set(`json/2/${model}/search_read`, ({ domain, fields }) => {
			const fits = (row: Row): boolean =>
				(domain as string[][]).every(([field, , value]) => row[field] === value);
			const shown = (row: Row): Row =>
				Object.fromEntries(['id', ...(fields as string[])].map((field) => [field, row[field]]));
			return { status: 200, body: rows.filter(fits).map(shown) };
		});
		erp.rules.set(`json/2/${model}/create`, ({ vals_list: given }) => {
			const made = (given as Row[]).map((values) => ({ ...values, id: ++serial }));
			rows.push(...made);
			return losing.delete(model)
				? { status: 502 }
				: { status: 200, body: made.map(({ id }) => id) };
		});
	}
	/** The next record of this model is made, but the answer is a 502. */
	const lose = (model: string): void => void losing.add(model);
	return Object.assign(models, { lose });
}
