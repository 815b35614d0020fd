// One invented basket, as WooCommerce and as Shopify would write it into an order or a refund.

/** `net` is for the whole line, after discounts. `taxes` has the amounts by their rates in percent. */
export interface Line {
	sku: string;
	quantity: number;
	net: number;
	taxes: Record<number, number>;
}

export interface Basket {
	/** Those with the SKU `SHIPPING` or `FEE` become the shop's lines of that kind. */
	lines: Line[];
	email?: string;
	currency?: string;
	street?: string;
	/** If it is not the sum of the lines. */
	total?: number;
	pricesIncludeTax?: boolean;
	/** It has been taken off each line. */
	discount?: number;
}

export interface Writer {
	order(basket: Basket): object;
	refund(lines: Line[], basket: Basket): object;
}

const sum = (amounts: number[]): number => Number(amounts.reduce((a, b) => a + b, 0).toFixed(2));
const money = (amount: number): string => amount.toFixed(2);
const ratesOf = ({ taxes }: Line): Array<[number, number]> =>
	Object.entries(taxes).map(([rate, amount]) => [Number(rate), amount]);
const only = (lines: Line[], sku: string): Line[] => lines.filter((line) => line.sku === sku);

export const taxOf = (lines: Line[]): number =>
	sum(lines.flatMap(({ taxes }) => Object.values(taxes)));
export const grossOf = (lines: Line[]): number =>
	sum([...lines.map(({ net }) => net), taxOf(lines)]);

function wooCommerceLines(lines: Line[], sign: number): object {
	const amounts = (line: Line): object => ({
		total: money(sign * line.net),
		total_tax: money(sign * taxOf([line])),
		taxes: ratesOf(line).map(([rate, tax]) => ({ id: rate * 100, total: money(sign * tax) })),
	});
	const rates = new Set(lines.flatMap(ratesOf).map(([rate]) => rate));
	return {
		line_items: lines
			.filter(({ sku }) => sku !== 'SHIPPING' && sku !== 'FEE')
			.map((line) => ({
				name: `Product ${line.sku}`,
				sku: line.sku,
				quantity: sign * line.quantity,
				...amounts(line),
			})),
		shipping_lines: only(lines, 'SHIPPING').map((one) => ({
			method_title: 'Parcel',
			...amounts(one),
		})),
		fee_lines: only(lines, 'FEE').map((one) => ({ name: 'Fee', ...amounts(one) })),
		tax_lines: [...rates].map((rate) => ({ rate_id: rate * 100, rate_percent: rate })),
	};
}

export const asWooCommerce: Writer = {
	order({ lines, email = '', currency = 'EUR', street = 'Sample Street 1', ...basket }) {
		const name = { first_name: 'Sample', last_name: 'Customer' };
		const address = {
			...name,
			address_1: street,
			postcode: '10115',
			city: 'Berlin',
			country: 'DE',
		};
		return {
			currency,
			total: money(basket.total ?? grossOf(lines)),
			total_tax: money(taxOf(lines)),
			prices_include_tax: basket.pricesIncludeTax ?? true,
			billing: { ...address, email },
			shipping: address,
			coupon_lines: basket.discount ? [{ code: 'sample10' }] : [],
			...wooCommerceLines(lines, 1),
		};
	},
	refund: (lines) => wooCommerceLines(lines, -1),
};

const asEntered = (line: Line, { pricesIncludeTax = true }: Basket): number =>
	pricesIncludeTax ? grossOf([line]) : line.net;

function shopifyLine(line: Line, basket: Basket): object {
	const { sku, quantity } = line;
	const amount = asEntered(line, basket);
	const price = Math.ceil((100 * (amount + (basket.discount ?? 0))) / quantity - 1e-6) / 100;
	return {
		...(sku === 'SHIPPING' ? { title: 'Parcel' } : { name: `Product ${sku}`, sku, quantity }),
		price: money(price),
		discount_allocations: [{ amount: money(price * quantity - amount) }],
		tax_lines: ratesOf(line).map(([rate, tax]) => ({ rate: rate / 100, price: money(tax) })),
	};
}

const goodsIn = (lines: Line[]): Line[] => lines.filter(({ sku }) => sku !== 'SHIPPING');

export const asShopify: Writer = {
	order(basket) {
		const { lines, email = null, currency = 'EUR', street = 'Sample Street 1' } = basket;
		const place = { address1: street, zip: '10115', city: 'Berlin', country_code: 'DE' };
		const address = { name: 'Sample Customer', ...place };
		return {
			email,
			currency,
			total_price: money(basket.total ?? grossOf(lines)),
			taxes_included: basket.pricesIncludeTax ?? true,
			billing_address: address,
			shipping_address: address,
			discount_codes: basket.discount ? [{ code: 'sample10' }] : [],
			line_items: goodsIn(lines).map((line) => shopifyLine(line, basket)),
			shipping_lines: only(lines, 'SHIPPING').map((line) => shopifyLine(line, basket)),
		};
	},
	refund(lines, basket) {
		const setOf = (line: Line): object => {
			const amount = {
				amount: money(asEntered(line, basket)),
				currency_code: basket.currency ?? 'EUR',
			};
			return { shop_money: amount, presentment_money: amount };
		};
		return {
			refund_line_items: goodsIn(lines).map((line) => ({
				quantity: line.quantity,
				subtotal: asEntered(line, basket),
				subtotal_set: setOf(line),
				total_tax: taxOf([line]),
				line_item: shopifyLine(line, basket),
			})),
			refund_shipping_lines: only(lines, 'SHIPPING').map((line) => ({
				subtotal_amount_set: setOf(line),
				shipping_line: shopifyLine(line, basket),
			})),
		};
	},
};
