// Which events are of one order: those that the ledger ties together, or else those with one number.
import { groupBy } from '../../basics/maps';
import type { EventRow } from '../../model/rows';
import type { Transaction } from '../drivers/database';
import { join, sql, type Sql } from '../drivers/sql';
import { PATH, type WithPath } from './filters';

/** `ledgerId` is the endpoint whose ledger has its order. */
export type Member = WithPath<EventRow> & { ledgerId: number };

export const LEDGER_ID = sql`(SELECT coalesce(ledger_of, id) FROM shop_endpoints
	WHERE shop_endpoints.id = endpoint_id) AS ledger_id`;

function nameOfGroup(event: Member): string {
	const { id, credentialId, ledgerId, endpointId, test, orderKey, orderNumber } = event;
	if (orderKey !== null) return JSON.stringify([credentialId, ledgerId, orderKey]);
	return JSON.stringify(orderNumber === null ? id : [credentialId, endpointId, test, orderNumber]);
}

/** The groups of these events, each once and oldest first, in the sequence of the ids. */
export async function readGroups(tx: Transaction, eventIds: number[]): Promise<Member[][]> {
	const select = async (where: Sql): Promise<Member[]> =>
		await tx.query<Member>(sql`SELECT *, ${PATH}, ${LEDGER_ID} FROM events WHERE ${where}`);
	const given = await select(sql`id IN (${join([0, ...eventIds])})`);
	const keys = given.flatMap(({ orderKey }) => orderKey ?? []);
	const numbered = given.filter((event) => event.orderKey === null && event.orderNumber !== null);
	const others = [
		...(keys.length > 0 ? await select(sql`order_key IN (${join(keys)})`) : []),
		...(numbered.length > 0
			? await select(sql`number_tail IN (${join(numbered.map((event) => event.numberTail))})
				AND order_number IN (${join(numbered.map((event) => event.orderNumber))})`)
			: []),
	];
	const byId = new Map([...given, ...others].map((event) => [event.id, event]));
	const groups = groupBy(
		[...byId.values()].sort((a, b) => a.id - b.id),
		nameOfGroup,
	);
	const names = eventIds.flatMap((id) => byId.get(id) ?? []).map(nameOfGroup);
	return [...new Set(names)].map((name) => groups.get(name) ?? []);
}
