// A shop whose orders an example carries into a real Odoo, and what Odoo has of each.
import { example, fillIn, publishExample } from '../../harness/examples';
import { odooExample } from '../../harness/odooExample';
import { asShopify, asWooCommerce, grossOf } from '../../harness/shops/baskets';
import { PRICE } from '../../harness/shops/standIn';
import { nodeOf } from '../../harness/workflows';

const WRITERS = { woocommerce: asWooCommerce, shopify: asShopify };

export class OdooShop {
	endpoint;
	baskets = new Map();

	/** Several share one Odoo, and each knows its records by its `name`. */
	constructor(
		readonly setting,
		readonly shop,
		readonly name,
	) {}

	async publish(settings = {}) {
		const { site, odoo, login } = this.setting;
		const flow = odooExample(this.shop.sender, odoo, login);
		fillIn(flow, { shopName: this.name, ...settings });
		this.endpoint = await publishExample(site, this.shop, this.name, flow);
		return this;
	}

	numberOf = ({ id }) => (this.shop.sender === 'shopify' ? `#${id}` : String(id));

	fill(order, basket) {
		this.baskets.set(order, basket);
		order.content = WRITERS[this.shop.sender].order(basket);
		// The stand-in tells from this when all is paid back.
		order.quantity = grossOf(basket.lines) / PRICE;
	}

	async send(messages) {
		for (const message of messages) await this.shop.deliver(message);
	}

	async place(basket, isPaid = false) {
		const paid = { status: 'processing', paidAt: this.shop.now() };
		const [order] = this.shop.add(1, isPaid ? paid : { status: 'on-hold' });
		this.fill(order, basket);
		await this.send(this.shop.messagesFor(order, 'place'));
		if (isPaid && this.shop.sender === 'shopify')
			await this.send(this.shop.messagesFor(order, 'pay'));
		return order;
	}

	change = (order, action) => this.shop.change(order, action);

	async edit(order, changes) {
		this.fill(order, { ...this.baskets.get(order), ...changes });
		await this.change(order, 'save');
	}

	async refund(order, lines, amount = grossOf(lines), more = {}) {
		this.shop.alter(order, 'refund', amount);
		const content = WRITERS[this.shop.sender].refund(lines, this.baskets.get(order));
		order.refunds.at(-1).content = { ...content, ...more };
		await this.send(this.shop.messagesFor(order, 'refund'));
	}

	async read(model, domain, specification) {
		const query = { domain, specification, order: 'id' };
		return (await this.setting.odoo.call(model, 'web_search_read', query)).records;
	}

	async sales(number) {
		const domain = [
			['origin', '=', this.name],
			['client_order_ref', '=', number],
		];
		const sales = await this.read('sale.order', domain, {
			...fields('state', 'amount_total', 'amount_tax', 'partner_id'),
			currency_id: { fields: fields('name') },
			order_line: { fields: { ...LINE, ...fields('product_uom_qty', 'display_type', 'name') } },
		});
		return sales.map((sale) => ({
			...totalsOf(sale),
			id: sale.id,
			customer: sale.partner_id,
			lines: sale.order_line.filter((line) => !line.display_type).map(describe),
			note: sale.order_line.find((line) => line.display_type)?.name,
		}));
	}

	async creditNotes(number) {
		const moves = await this.read(
			'account.move',
			[['invoice_origin', '=', `${this.name} ${number}`]],
			{
				...fields('state', 'move_type', 'amount_total', 'amount_tax'),
				currency_id: { fields: fields('name') },
				invoice_line_ids: { fields: { ...LINE, ...fields('quantity') } },
			},
		);
		return moves.map((move) => ({
			...totalsOf(move),
			type: move.move_type,
			lines: move.invoice_line_ids.map(describe),
		}));
	}

	async booked(order) {
		const number = this.numberOf(order);
		return { sales: await this.sales(number), creditNotes: await this.creditNotes(number) };
	}

	/** Runs the nightly example, with the filter that its note asks for where Odoo has other sales. */
	async compare() {
		const { credentials } = this.endpoint;
		const nightly = example('compare-with-odoo', '', {
			'Get Health': credentials,
			'Read Sales': this.setting.login,
			Compare: credentials,
		});
		const ownSales = { fieldName: 'origin', value: this.name };
		nodeOf(nightly, 'Read Sales').parameters.filters.filter.push(ownSales);
		return await (
			await this.setting.site.callable(nightly.nodes.slice(1, -1))
		)();
	}
}

const fields = (...names) => Object.fromEntries(names.map((name) => [name, {}]));

const LINE = {
	price_total: {},
	product_id: { fields: fields('default_code') },
	tax_ids: { fields: fields('name') },
};

const cents = (amount) => Number(amount.toFixed(2));

const totalsOf = ({ state, amount_total, amount_tax, currency_id }) => ({
	state,
	total: cents(amount_total),
	tax: cents(amount_tax),
	currency: currency_id.name,
});

/** Such as "2 MUG-BLUE 25.00 VAT 19". */
const describe = (line) =>
	[
		line.quantity ?? line.product_uom_qty,
		line.product_id.default_code ?? 'sum',
		line.price_total.toFixed(2),
		...line.tax_ids.map(({ name }) => name).sort(),
	].join(' ');
