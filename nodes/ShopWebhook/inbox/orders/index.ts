// The ledger: one row for each order. Whoever changes one of its events locks that first, which is
// how the database settles the race between two announcements. A row with `same_as` only leads from
// a further id to its order's row.
import type { Ledger } from '../../model/ledger';
import type { Mention } from '../../model/order';
import type { EndpointRow, EventRow } from '../../model/rows';
import { blankLedger, holderOf, merged } from '../../policy/orders/ledger';
import { shopName, shopsOf } from '../../policy/orders/shops';
import { first, type Transaction } from '../drivers/database';
import { assign, hash, join, sql, type Sql } from '../drivers/sql';

export type Shops = Pick<EndpointRow, 'id' | 'shops'>;

/** Names an order's own row. */
export type OrderRef = Pick<EventRow, 'endpointId' | 'orderKey'>;

/** All that an event calls its order. `orderKey` is the sender's id, or else the number. */
export interface OrderKeys extends OrderRef {
	tokenKey?: string;
	numberKey?: string;
	/** The token is the order's own for life, so another one means another order. */
	isTokenFixed?: boolean;
}

export interface Locked extends OrderRef {
	ledger: Ledger;
	/** Only Order Number Field says that the event is of this order. */
	isTiedByNumber?: boolean;
	/** Another order had its id, so it is known by its token alone. */
	hasKnownId?: boolean;
}

export type LedgerRow = Omit<Ledger, 'happened' | 'course' | 'unheard'> & {
	orderKey: string;
	endpointId: number;
	seenAt: number;
	sameAs: string | null;
} & Record<'happened' | 'course' | 'unheard', string | null>;

/** An endpoint that replaces another goes on with that one's ledger. */
export const ledgerOf = (endpointId: number): Sql =>
	sql`(SELECT coalesce(ledger_of, id) FROM shop_endpoints WHERE id = ${endpointId})`;

export const sharing = (endpointId: number): Sql =>
	sql`SELECT id FROM shop_endpoints WHERE coalesce(ledger_of, id) = ${ledgerOf(endpointId)}`;

const rowOf = ({ orderKey, endpointId }: OrderRef): Sql =>
	sql`order_key = ${orderKey} AND endpoint_id = ${ledgerOf(endpointId)}`;

/** The first shop that is heard of has no name in the keys, so an order that names none is its own. */
export function orderKeys(endpoint: Shops, { shop, ids, token }: Mention): OrderKeys {
	const [home = shop] = shopsOf(endpoint);
	const prefix = shopName(shop) === shopName(home) ? '' : shopName(shop);
	const [orderKey = null, numberKey] = ids.map((id) => hash(`${prefix}\n${id}`));
	const tokenKey = orderKey && token ? hash(token) : undefined;
	return { endpointId: endpoint.id, orderKey, tokenKey, numberKey, isTokenFixed: shop !== '' };
}

export function toLedger(row: LedgerRow): Ledger {
	const { orderKey, endpointId, seenAt, sameAs, happened, course, unheard, ...facts } = row;
	return {
		...facts,
		happened: JSON.parse(happened ?? '{}') as Ledger['happened'],
		course: JSON.parse(course ?? '{}') as Ledger['course'],
		unheard: (unheard?.split(' ') ?? []) as Ledger['unheard'],
	};
}

/** Of the rows that an event leads to, the one that has been opened. */
export async function readOrder(tx: Transaction, keys: OrderKeys): Promise<Ledger> {
	const { orderKey, tokenKey, numberKey, endpointId } = keys;
	if (orderKey === null) return blankLedger(0);
	const here = sql`endpoint_id = ${ledgerOf(endpointId)}`;
	const all = join([orderKey, tokenKey ?? orderKey, numberKey ?? orderKey]);
	const rows = await tx.query<LedgerRow>(sql`SELECT * FROM orders WHERE ${here} AND order_key IN
		(SELECT coalesce(same_as, order_key) FROM orders WHERE order_key IN (${all}) AND ${here})`);
	const ledgers = rows.map(toLedger);
	return (
		ledgers.find((ledger) => holderOf(ledger, 'opening')) ??
		ledgers.find(({ stage }) => stage) ??
		ledgers[0] ??
		blankLedger(0)
	);
}

/** Makes the row if need be, since one that is not there cannot be locked. */
async function lockRow(tx: Transaction, order: OrderRef, seenAt: number): Promise<Locked> {
	const { orderKey, endpointId } = order;
	if (orderKey === null) return { endpointId, orderKey, ledger: blankLedger(seenAt) };
	const [row] = await tx.query<LedgerRow>(sql`INSERT INTO orders
			(order_key, endpoint_id, seen_at, first_seen_at)
		VALUES (${orderKey}, ${ledgerOf(endpointId)}, ${seenAt}, ${seenAt})
		ON CONFLICT (order_key, endpoint_id) DO UPDATE SET seen_at =
			CASE WHEN excluded.seen_at > orders.seen_at THEN excluded.seen_at ELSE orders.seen_at END
		RETURNING *`);
	return row.sameAs === null
		? { endpointId, orderKey, ledger: toLedger(row) }
		: await lockRow(tx, { endpointId, orderKey: row.sameAs }, seenAt);
}

/** Has a further key lead to the order. If it leads to another, gives that one. */
async function tie(
	tx: Transaction,
	order: Locked,
	key: string | undefined,
	seenAt: number,
): Promise<Locked | undefined> {
	const { orderKey, endpointId } = order;
	if (key === undefined || key === orderKey) return undefined;
	const insert = sql`INSERT INTO orders (order_key, endpoint_id, seen_at, same_as)
		VALUES (${key}, ${ledgerOf(endpointId)}, ${seenAt}, ${orderKey})
		ON CONFLICT DO NOTHING RETURNING same_as`;
	if (await first(tx, insert)) return undefined;
	const other = await lockRow(tx, { endpointId, orderKey: key }, seenAt);
	return other.orderKey === orderKey ? undefined : other;
}

async function absorb(tx: Transaction, main: Locked, other: Locked): Promise<Locked> {
	const emptied = { ...toColumns(blankLedger(0)), sameAs: main.orderKey };
	await tx.query(sql`UPDATE orders SET ${assign(emptied)} WHERE ${rowOf(other)}`);
	for (const table of [sql`events`, sql`erp_ids`])
		await tx.query(sql`UPDATE ${table} SET order_key = ${main.orderKey}
			WHERE ${eventsOf(other)}`);
	const whole = { ...main, ledger: merged(main.ledger, other.ledger) };
	await writeOrder(tx, whole, whole.ledger);
	return whole;
}

const isOpened = ({ ledger }: Locked): boolean => holderOf(ledger, 'opening') !== undefined;

export async function lockOrder(tx: Transaction, keys: OrderKeys, seenAt: number): Promise<Locked> {
	let order = await lockRow(tx, keys, seenAt);
	const { tokenKey = keys.tokenKey } = order.ledger.course;
	if (keys.isTokenFixed && keys.tokenKey && keys.tokenKey !== tokenKey && isOpened(order))
		return {
			...(await lockRow(tx, { ...keys, orderKey: keys.tokenKey }, seenAt)),
			hasKnownId: true,
		};
	const isTied = keys.tokenKey === order.ledger.course.tokenKey;
	const byToken = isTied ? undefined : await tie(tx, order, keys.tokenKey, seenAt);
	if (byToken) {
		order = isOpened(order) ? await absorb(tx, order, byToken) : await absorb(tx, byToken, order);
	}
	if (keys.tokenKey) order.ledger.course.tokenKey = keys.tokenKey;
	// The option may be a mistake, so it never makes two rows into one.
	const byNumber = await tie(tx, order, keys.numberKey, seenAt);
	return byNumber && !isOpened(order) ? { ...byNumber, isTiedByNumber: true } : order;
}

const toColumns = ({ happened, course, unheard, ...facts }: Ledger): Partial<LedgerRow> => ({
	...facts,
	happened: JSON.stringify(happened),
	course: JSON.stringify(course),
	unheard: unheard.join(' ') || null,
});

/** The caller has locked it. */
export async function writeOrder(tx: Transaction, order: OrderRef, ledger: Ledger): Promise<void> {
	if (order.orderKey !== null)
		await tx.query(sql`UPDATE orders SET ${assign(toColumns(ledger))} WHERE ${rowOf(order)}`);
}

/** For the order of a stored event. */
export async function lockLedger(tx: Transaction, order: OrderRef): Promise<Ledger> {
	return (await lockRow(tx, order, 0)).ledger;
}

export async function changeOrder(
	tx: Transaction,
	order: OrderRef,
	change: (ledger: Ledger) => Ledger,
): Promise<void> {
	await writeOrder(tx, order, change(await lockLedger(tx, order)));
}

export const readLedger = async (
	tx: Transaction,
	{ endpointId, orderKey }: OrderRef,
): Promise<Ledger> => await readOrder(tx, { endpointId, orderKey });

/** The unary plus keeps both planners on the order's index. */
export const eventsOf = ({ orderKey, endpointId }: OrderRef): Sql =>
	sql`order_key = ${orderKey} AND +endpoint_id IN (${sharing(endpointId)})`;
