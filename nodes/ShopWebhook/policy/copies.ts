// Which questions about copies an endpoint has open, and which events wait for them.
import { HOUR_MS, MINUTE_MS } from '../basics/time';
import {
	ANSWERS,
	type Answer,
	type Counter,
	type Home,
	type OtherShop,
	type Question,
} from '../model/copies';
import type { Wait } from '../model/order';
import type { EndpointRow, EventRow } from '../model/rows';
import type { Process } from './owner';
import { findShop, shopName, shopsOf } from './orders/shops';

/** So long after a fetch, a copy to which the order was delivered has raised the shop's counter. */
export const COUNTER_GRACE_MS = 8000;
// An answer, or a look at the counter, wakes the events. These are only the safety net.
const RECHECK_MS = { answer: HOUR_MS, counter: MINUTE_MS };

const parse = <Value>(json: string | null): Value | undefined =>
	json === null ? undefined : (JSON.parse(json) as Value);

export const homeOf = ({ home }: Pick<EndpointRow, 'home'>): Home | undefined => parse(home);

export const counterOf = ({ counter }: Pick<EndpointRow, 'counter'>): Counter | undefined =>
	parse(counter);

/** It is empty if the original is in another n8n. */
export const originalOf = ({
	copyOf,
}: Pick<EndpointRow, 'copyOf'>): Partial<Pick<EndpointRow, 'id' | 'path'>> | undefined =>
	parse(copyOf);

export const otherShopsOf = ({ otherShops }: Pick<EndpointRow, 'otherShops'>): OtherShop[] =>
	parse(otherShops) ?? [];

export function questionsOf(endpoint: EndpointRow): Question[] {
	const [home, original] = [homeOf(endpoint), originalOf(endpoint)];
	const [known = ''] = shopsOf(endpoint);
	const questions: Array<Question | undefined> = [
		home?.away && { kind: 'newAddress', from: home.address, to: home.away.address },
		original &&
			(original.path === undefined
				? { kind: 'otherN8n' }
				: { kind: 'sameShop', path: original.path }),
		...otherShopsOf(endpoint).map(({ shop, answer }) =>
			answer ? undefined : { kind: 'secondShop' as const, shop, known },
		),
	];
	return questions.filter((question) => question !== undefined);
}

/** The question that this would answer. A shop whose orders are discarded can be let in after all. */
export function openQuestion(
	endpoint: EndpointRow,
	answer: Answer,
	shop: string,
): Question | undefined {
	const discarded = otherShopsOf(endpoint)
		.filter((other) => other.answer === 'discardShop' && answer !== 'discardShop' && shop !== '')
		.map((other): Question => ({ kind: 'secondShop', shop: other.shop, known: '' }));
	const fitting = [...questionsOf(endpoint), ...discarded].filter(
		(question) =>
			(ANSWERS[question.kind] as readonly string[]).includes(answer) &&
			(!('shop' in question) || shop === '' || shopName(question.shop) === shopName(shop)),
	);
	return fitting.length === 1 ? fitting[0] : undefined;
}

/** Until a person has answered, it neither registers webhooks nor fetches. */
export const leavesShopAlone = (endpoint: EndpointRow): boolean =>
	homeOf(endpoint)?.away !== undefined || endpoint.copyOf !== null;

/** Whoever changes Public URL knows of the new address. `newestId` is that of the newest event. */
export function homeAfterStart(before: Home | undefined, now: Home, newestId: number): Home {
	if (!before || before.address === now.address) return now;
	if (!before.away && before.publicUrl !== now.publicUrl) return now;
	return { ...before, away: { address: now.address, heldUpTo: before.away?.heldUpTo ?? newestId } };
}

/** n8n may go on with a waiting execution before it has started the trigger, which would notice these two. */
export const isAwayFromHome = (endpoint: EndpointRow, me?: Process): boolean =>
	me?.address !== undefined && me.address !== (homeOf(endpoint)?.address ?? me.address);

export const awaitsCounter = (endpoint: EndpointRow, me?: Process): boolean =>
	endpoint.connects > 0 && (counterOf(endpoint)?.comparedAt ?? Infinity) < (me?.startedAt ?? 0);

/** The name under which a shop's orders are kept; or that they wait, or do not run. */
export function standingOfShop(
	endpoint: Pick<EndpointRow, 'shops' | 'otherShops'>,
	shop: string,
): { shop: string } | 'unknown' | 'asked' | 'discarded' {
	const [home] = shopsOf(endpoint);
	if (shop === '' || home === undefined || findShop(endpoint, shop)) return { shop };
	const other = otherShopsOf(endpoint).find((one) => shopName(one.shop) === shopName(shop));
	if (other?.answer === 'shopMoved') return { shop: home };
	return other?.answer ? 'discarded' : other ? 'asked' : 'unknown';
}

/** What a due event waits for on account of a copy. */
export function waitForCopies(
	event: EventRow,
	endpoint: Pick<EndpointRow, 'home' | 'counter' | 'connects'>,
	now: number,
): Wait | undefined {
	const away = homeOf(endpoint)?.away;
	if (event.parkedFor !== null || event.id <= (away?.heldUpTo ?? 0))
		return { waitsFor: 'answer', dueAt: now + RECHECK_MS.answer };
	const counter = event.missed && event.attempt === 0 && endpoint.connects && counterOf(endpoint);
	const clearAt = event.receivedAt + COUNTER_GRACE_MS;
	if (!counter || counter.comparedAt >= clearAt) return undefined;
	return { waitsFor: 'counter', dueAt: now + RECHECK_MS.counter };
}

export const counterText = ({ number, token }: Counter): string => `${number}-${token}`;

/** The highest of those that the shop has. */
export function highestOf(texts: string[]): Pick<Counter, 'number' | 'token'> | undefined {
	const found = texts.flatMap((text) => {
		const [, number, token] = /^(\d{1,15})-(\w+)$/.exec(text) ?? [];
		return token ? { number: Number(number), token } : [];
	});
	return found.sort((a, b) => b.number - a.number)[0];
}

/** Somebody else with this same inbox has taken orders. */
export const isAhead = (found: Pick<Counter, 'number' | 'token'>, own: Counter): boolean =>
	found.number > own.number || (found.number === own.number && found.token !== own.token);
