// Notices a copy of n8n, of a workflow or of the shop, and takes a person's answer.
import { behindCounterWarning, questionWarning } from '../../messages/copies';
import type { Answer, Counter, Home, Question } from '../../model/copies';
import type { EndpointRow, EventRow } from '../../model/rows';
import { connectionOf, freshState, storedState } from '../../policy/connection/state';
import {
	COUNTER_GRACE_MS,
	homeAfterStart,
	homeOf,
	openQuestion,
	originalOf,
	otherShopsOf,
	questionsOf,
	standingOfShop,
} from '../../policy/copies';
import { BY_COUNTER } from '../../policy/orders/placement';
import { shopName, shopsOf } from '../../policy/orders/shops';
import { first, type Transaction } from '../drivers/database';
import { sql } from '../drivers/sql';
import { raiseWarning, withdrawWarnings } from '../health/warnings';
import { shareLedger } from '../orders/sharing';
import { doubtOpen, putBack } from '../queue/transitions';
import { newestEventId } from '../queue/watch';
import { lockEndpoint, ofTrigger, readEndpoint, updateEndpoint } from '.';

// Their names come from a header that is not signed.
const MAX_OTHER_SHOPS = 100;

/** Again each day, for as long as they are open. */
export async function announceQuestions(tx: Transaction, id: number, now: number): Promise<void> {
	for (const question of questionsOf(await readEndpoint(tx, id)))
		await raiseWarning(tx, id, questionWarning(question), now);
}

/** Has the trigger look at what has waited for an answer. */
async function wakeHeld(tx: Transaction, id: number): Promise<void> {
	await updateEndpoint(tx, id, { lookWanted: 1 });
	await tx.query(sql`UPDATE events SET due_at = 0, waits_for = NULL WHERE endpoint_id = ${id}
		AND status = 'pending' AND due_at > 0 AND waits_for = 'answer' AND parked_for IS NULL`);
}

/** The caller holds the endpoint's lock. */
export async function noteHome(tx: Transaction, endpoint: EndpointRow, now: Home): Promise<void> {
	const { id } = endpoint;
	const before = homeOf(endpoint);
	const home = homeAfterStart(before, now, await newestEventId(tx));
	if (JSON.stringify(home) === endpoint.home) return;
	await updateEndpoint(tx, id, { home: JSON.stringify(home) });
	if (!home.away) return await wakeHeld(tx, id);
	// These would be offered again without another look.
	const offered = sql`SELECT * FROM events WHERE endpoint_id = ${id} AND status = 'running'
		AND lease_phase = 'offered' AND id <= ${home.away.heldUpTo}`;
	for (const event of await tx.query<EventRow>(offered)) await putBack(tx, event);
}

/** `identity` tells its shop from others. One that was connected before the upgrade has none yet. */
export async function noteConnectedShop(
	tx: Transaction,
	id: number,
	{ name, identity }: { name: string; identity: string },
	now: number,
): Promise<void> {
	const endpoint = await lockEndpoint(tx, id);
	if (endpoint.connectedTo === identity) return;
	const isOfShop = (one: EndpointRow): boolean =>
		one.connectedTo === identity ||
		(one.connectedTo === null && storedState(one)?.tried?.shop === name);
	const others = await tx.query<EndpointRow>(sql`SELECT * FROM shop_endpoints WHERE connects = 1
		AND NOT (${ofTrigger({ ...endpoint, owner: endpoint.owner ?? undefined })})
		AND copy_of IS NULL AND coalesce(ledger_of, id) <> ${endpoint.ledgerOf ?? id}
		ORDER BY coalesce(attended_at, 0) DESC`);
	const wasThere = isOfShop(endpoint) || storedState(endpoint)?.known?.shop === name;
	const original = wasThere && endpoint.connectedTo === null ? undefined : others.find(isOfShop);
	const copyOf = original ? JSON.stringify({ id: original.id, path: original.path }) : null;
	const connection =
		endpoint.connection ?? (original ? JSON.stringify(freshState(name, endpoint)) : null);
	await updateEndpoint(tx, id, { connectedTo: identity, copyOf, connection });
	await (original ? announceQuestions(tx, id, now) : endpoint.copyOf && wakeHeld(tx, id));
}

/** The shop has the counter of another inbox. That is asked about once. */
export async function noteOtherN8n(
	tx: Transaction,
	id: number,
	shop: string,
	now: number,
): Promise<void> {
	const endpoint = await lockEndpoint(tx, id);
	const state = connectionOf(endpoint) ?? freshState(shop, endpoint);
	if (endpoint.copyOf !== null || state.hasMetOtherN8n) return;
	const connection = JSON.stringify({ ...state, hasMetOtherN8n: true });
	await updateEndpoint(tx, id, { copyOf: '{}', connection });
	await announceQuestions(tx, id, now);
}

/** The first shop that is heard of is the endpoint's own. Of any other, a person is asked. */
export async function noteShop<Known extends Pick<EndpointRow, 'id' | 'shops' | 'otherShops'>>(
	tx: Transaction,
	endpoint: Known,
	shop: string,
	{ now, isConfirmed = false }: { now: number; isConfirmed?: boolean },
): Promise<Known> {
	const isNews = (known: Known | EndpointRow): boolean =>
		shop !== '' && (known.shops === null || standingOfShop(known, shop) === 'unknown');
	if (!isNews(endpoint)) return endpoint;
	const locked = await lockEndpoint(tx, endpoint.id);
	let { shops, otherShops } = locked;
	if (isNews(locked)) {
		if (shops === null || isConfirmed) shops = JSON.stringify([...shopsOf(locked), shop]);
		else otherShops = JSON.stringify([...otherShopsOf(locked), { shop }].slice(-MAX_OTHER_SHOPS));
		await updateEndpoint(tx, endpoint.id, { shops, otherShops });
		await announceQuestions(tx, endpoint.id, now);
	}
	return { ...endpoint, shops, otherShops };
}

/** The webhooks that the old n8n has made move along. */
function afterHandOver(endpoint: EndpointRow): Partial<EndpointRow> {
	const state = storedState(endpoint);
	for (const kept of Object.values(state?.known?.kept ?? {})) kept.isHandedOver = true;
	const before = homeOf(endpoint);
	const home = before?.away && { address: before.away.address, publicUrl: before.publicUrl };
	return {
		connection: state ? JSON.stringify(state) : null,
		home: home ? JSON.stringify(home) : null,
	};
}

export async function handOver(tx: Transaction, id: number, owner: string): Promise<void> {
	const moved = afterHandOver(await lockEndpoint(tx, id));
	await updateEndpoint(tx, id, {
		...moved,
		home: null,
		owner,
		workers: null,
		dispatcherSeenAt: null,
	});
	await wakeHeld(tx, id);
}

async function carryOut(
	tx: Transaction,
	endpoint: EndpointRow,
	[question, answer]: [Question, Answer],
	now: number,
): Promise<Partial<EndpointRow>> {
	// Nothing here knows which of the orders until now the other has booked.
	if (answer === 'handOver' && question.kind === 'otherN8n')
		return { copyOf: null, restoredAt: now };
	if (answer === 'handOver') return afterHandOver(endpoint);
	if (answer === 'secondJob') return { copyOf: null };
	if (answer === 'replaces') {
		const original = await lockEndpoint(tx, originalOf(endpoint)?.id ?? 0);
		// It may have been removed meanwhile.
		return { copyOf: null, ...(original && (await shareLedger(tx, original, endpoint))) };
	}
	const shop = 'shop' in question ? question.shop : '';
	const others = otherShopsOf(endpoint).filter((one) => shopName(one.shop) !== shopName(shop));
	return answer === 'anotherShop'
		? { shops: JSON.stringify([...shopsOf(endpoint), shop]), otherShops: JSON.stringify(others) }
		: { otherShops: JSON.stringify([...others, { shop, answer }]) };
}

/** False if it answers nothing that is open. */
export async function answerQuestion(
	tx: Transaction,
	id: number,
	answer: Answer,
	shop = '',
): Promise<boolean> {
	const endpoint = await lockEndpoint(tx, id);
	const question = openQuestion(endpoint, answer, shop);
	if (!question) return false;
	const change = await carryOut(tx, endpoint, [question, answer], Date.now());
	await updateEndpoint(tx, id, change);
	await withdrawWarnings(tx, id, [questionWarning(question).kind]);
	await wakeHeld(tx, id);
	return true;
}

/** What the counter at the shop has to follow. */
export interface Activity {
	/** When it last took or ended an event, besides the fetched ones that wait for the counter. */
	lastAt: number;
	/** When the newest of those came that has waited long enough. */
	fetchedAt: number | null;
	/** The same for the oldest that has not. */
	nextFetchedAt: number | null;
}

/** Only what is newer than the counter is looked at, so a backlog costs nothing. */
export async function readActivity(
	tx: Transaction,
	id: number,
	{ raisedFor, comparedAt }: Pick<Counter, 'raisedFor' | 'comparedAt'>,
	now: number,
): Promise<Activity> {
	const here = sql`FROM events WHERE endpoint_id = ${id}`;
	const held = sql`${here} AND status = 'pending' AND queued_at > ${comparedAt - COUNTER_GRACE_MS}
		AND +missed = 1 AND attempt = 0`;
	const ripe = now - COUNTER_GRACE_MS;
	const found = await first<Record<'ended' | 'running' | 'waiting', number | null> & Activity>(
		tx,
		sql`SELECT (SELECT max(ended_at) ${here} AND ended_at IS NOT NULL) AS ended,
			(SELECT max(queued_at) ${here} AND status = 'running') AS running,
			(SELECT max(queued_at) ${here} AND status = 'pending' AND queued_at > ${raisedFor}
				AND missed = 0) AS waiting,
			(SELECT max(queued_at) ${held} AND queued_at <= ${ripe}) AS fetched_at,
			(SELECT min(queued_at) ${held} AND queued_at > ${ripe}) AS next_fetched_at`,
	);
	const { ended, running, waiting, fetchedAt = null, nextFetchedAt = null } = found ?? {};
	return { lastAt: Math.max(ended ?? 0, running ?? 0, waiting ?? 0), fetchedAt, nextFetchedAt };
}

export async function writeCounter(tx: Transaction, id: number, counter: Counter): Promise<void> {
	await updateEndpoint(tx, id, { counter: JSON.stringify(counter) });
	await tx.query(sql`UPDATE events SET due_at = 0, waits_for = NULL
		WHERE endpoint_id = ${id} AND status = 'pending' AND due_at > 0 AND waits_for = 'counter'
			AND received_at <= ${counter.comparedAt - COUNTER_GRACE_MS}`);
}

/** As after a restore. `counter` is the shop's, which is its own from now on. */
export async function fallBehind(
	tx: Transaction,
	id: number,
	counter: Counter,
	now: number,
): Promise<void> {
	const pause = { paused: 1, pausedBy: BY_COUNTER, pausedAt: now, restoredAt: now };
	await updateEndpoint(tx, id, { ...pause, counter: JSON.stringify(counter) });
	await doubtOpen(tx, id);
	await raiseWarning(tx, id, behindCounterWarning, now);
}
