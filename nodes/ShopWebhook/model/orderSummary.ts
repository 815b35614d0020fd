/** An order as a person would read it. Whatever its body does not show is left out. */
export interface OrderSummary {
	customer?: string;
	email?: string;
	total?: Money;
	lines: OrderLine[];
}

export interface Money {
	amount: number;
	currency?: string;
}

export interface OrderLine {
	/** Where it stands in the body, such as `order.line_items.2`. */
	path: string;
	sku?: string;
	name?: string;
	quantity?: string;
	price?: number;
}
