import type { BudgetRow } from '../../model/rows';
import { first, type Transaction } from '../drivers/database';
import { assign, sql, values } from '../drivers/sql';

/** Nothing while neither an option nor an answer of 429 has set a pace. */
export async function readBudget(
	tx: Transaction,
	name: string,
	lock = sql``,
): Promise<BudgetRow | undefined> {
	return await first<BudgetRow>(
		tx,
		sql`SELECT * FROM budgets
			WHERE name = ${name} AND (calls_per_second > 0 OR learned_gap_ms > 0) ${lock}`,
	);
}

export async function writeBudget(tx: Transaction, { name, ...row }: BudgetRow): Promise<void> {
	await tx.query(sql`UPDATE budgets SET ${assign(row)} WHERE name = ${name}`);
}

export async function changeBudget(
	tx: Transaction,
	name: string,
	change: (budget: BudgetRow) => BudgetRow,
): Promise<void> {
	const [budget] = await tx.query<BudgetRow>(sql`INSERT INTO budgets ${values({ name })}
		ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING *`);
	await writeBudget(tx, change(budget));
}

/** A group goes at the lowest rate that any of its triggers sets. */
export async function refreshBudget(tx: Transaction, name: string): Promise<void> {
	const [{ rate }] = await tx.query<{ rate: number | null }>(
		sql`SELECT min(calls_per_second) AS rate FROM shop_endpoints WHERE budget = ${name}`,
	);
	if (rate === ((await readBudget(tx, name))?.callsPerSecond ?? null)) return;
	await changeBudget(tx, name, (budget) => ({ ...budget, callsPerSecond: rate, nextAt: 0 }));
}
