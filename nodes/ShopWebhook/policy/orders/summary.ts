// Reads customer, lines and total from a body. Shops differ in the names, but hardly in the shape.
import type { Money, OrderLine, OrderSummary } from '../../model/orderSummary';
import { stripeTotal } from '../../senders/stripe/money';
import { valueAt, type Json } from '../../verify/body';
import { firstValue } from '../../verify/fields';
import { isObject } from '../../systems/request';

const names = (list: string): string[] => list.split(' ');

const ORDER_AT = names(
	'order data.payload.order data.order data.object data.attributes payload.order payload data',
);
const PERSON_AT = names(
	'customer billing billing_address billingAddress customer_details billing_details orderCustomer buyer shipping_address shipping',
);
const LINES_AT = names('line_items lineItems lines items order_items positions products');
const TOTAL = names('total total_price grand_total amountTotal total_amount totalPrice');

const toAmount = (text: string | undefined): number | undefined =>
	text !== undefined && /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : undefined;

function nameOf(person: Json): string | undefined {
	const parts = [names('first_name firstName'), names('last_name lastName')];
	const whole = parts.flatMap((fields) => firstValue(person, fields) ?? []).join(' ');
	return whole || firstValue(person, names('name company'));
}

function totalOf(order: Json): Money | undefined {
	const amount = toAmount(firstValue(order, TOTAL));
	const currency = firstValue(order, names('currency currency_code currency.isoCode'));
	return amount === undefined ? undefined : { amount, currency };
}

const toLine = (line: Json, path: string): OrderLine => ({
	path,
	sku: firstValue(line, names('sku product_number productNumber payload.productNumber article')),
	name: firstValue(line, names('name title label description')),
	quantity: firstValue(line, names('quantity qty')),
	price: toAmount(firstValue(line, names('unit_price unitPrice price'))),
});

function linesIn(body: Json, prefix: string): OrderLine[] {
	const path = LINES_AT.map((name) => prefix + name).find((at) => Array.isArray(valueAt(body, at)));
	const lines = path
		? (valueAt(body, path) as Json[]).map((line, at) => toLine(line, `${path}.${at}`))
		: [toLine(valueAt(body, 'line_item') ?? null, 'line_item')];
	return lines.filter(({ sku, name }) => sku ?? name);
}

export function summarize(body: Json): OrderSummary {
	const at = ORDER_AT.find((path) => isObject(valueAt(body, path))) ?? '';
	const order = valueAt(body, at) ?? null;
	const people = PERSON_AT.map((path) => valueAt(order, path) ?? null);
	return {
		customer:
			people.map(nameOf).find(Boolean) ??
			firstValue(order, names('customer_name user_name customer')),
		email:
			people.map((person) => firstValue(person, ['email'])).find(Boolean) ??
			firstValue(order, names('email customer_email user_email')),
		total: stripeTotal(body) ?? totalOf(order),
		lines: linesIn(body, at && `${at}.`),
	};
}
