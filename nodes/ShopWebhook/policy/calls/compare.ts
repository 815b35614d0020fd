// Whether two requests are the same call, and which of an edited workflow's calls are the old ones.
import type { CallIdentity, CallRecord, CallRequest } from '../../model/call';

export const differingFields = (a: CallRequest, b: CallRequest): string[] =>
	[...new Set([...Object.keys(a.fields), ...Object.keys(b.fields)])].filter(
		(path) => a.fields[path] !== b.fields[path],
	);

const MADE_UP = new RegExp(
	[
		/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/,
		/\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?/,
		/\d\d?[./]\d\d?[./]\d{4}|\d\d?:\d\d(:\d\d)?/,
		// Math.random(), a Unix time, and letters mixed with digits as a generator gives them.
		/0\.\d{8,}|(?<!\d)[12]\d{9}(\d{3})?\b|\b(?=[a-z\d]*(\d[a-z]|[a-z]\d+[a-z]))[a-z\d]{8,}\b/,
	]
		.map(({ source }) => source)
		.join('|'),
	'gi',
);

/** The times and random ids in which two texts differ, in pairs. Nothing if they differ in more. */
export function madeUpParts(now: string, before: string): Array<[string, string]> | undefined {
	if (now === before) return [];
	if (before.replace(MADE_UP, '*') !== now.replace(MADE_UP, '*')) return undefined;
	const old = before.match(MADE_UP) ?? [];
	return (now.match(MADE_UP) ?? []).flatMap(
		(part, at): Array<[string, string]> => (part === old[at] ? [] : [[part, old[at]]]),
	);
}

/** Whether they differ in nothing but times and random ids that are in none of the step's inputs. */
export function differsByItself(
	old: CallRequest,
	now: CallRequest,
	isInput: (text: string) => boolean,
): boolean {
	const madeUp = (path: string): boolean => {
		const [before, after] = [old.fields[path], now.fields[path]];
		if (before === undefined || after === undefined) return false;
		return madeUpParts(after, before)?.every(([part]) => !isInput(part)) ?? false;
	};
	return old.target === now.target && differingFields(old, now).every(madeUp);
}

const NAMES_AN_ARTICLE = /(product|sku|article|artikel|item|variant|material)[^.]*$/i;

// Quantities and positions are the same in many lines by chance.
const tellingValues = ({ fields }: CallRequest): string[] =>
	Object.entries(fields).flatMap(([path, value]) => {
		if (!/^(\d{1,3}|\d+\.\d+|true|false|null|)$/.test(value)) return value.toLowerCase();
		return NAMES_AN_ARTICLE.test(path) ? `${path} ${value}` : [];
	});

export interface Comparison {
	recorded: CallRecord[];
	/** The recorded calls that no request was equal to. */
	missing: CallRecord[];
	/** The requests that no recorded call was equal to. */
	unknown: CallIdentity[];
	/** The nodes of which a call was found, but at another place than before. */
	shifted: Set<string>;
	/** The nodes that the workflow had when the calls were made. */
	formerNodes: Set<string>;
}

/** For each recorded call that has become another request: that request. */
export function pairUp({
	recorded,
	missing,
	unknown,
	shifted,
	formerNodes,
}: Comparison): Map<CallRecord, CallIdentity> {
	const pairs = new Map<CallRecord, CallIdentity>();
	const free = new Set(unknown);
	const moved = new Set(shifted);
	const samePlace = (a: CallIdentity, b: CallIdentity): boolean =>
		a.place === b.place && a.nth === b.nth;
	const pair = (old: CallRecord, now: CallIdentity | undefined): void => {
		if (!now) return;
		pairs.set(old, now);
		free.delete(now);
		if (old.stepId === now.stepId && !samePlace(old, now)) moved.add(old.stepId);
	};
	const stillCalls = new Set(unknown.map(({ stepId }) => stepId));
	const candidates = (old: CallRecord): CallIdentity[] =>
		[...free].filter(({ stepId, request }) => {
			// Nothing is known of such a step's requests, so only its like can be the same.
			if (isFromCheckpoint(old))
				return stepId === old.stepId && request.target === old.request.target;
			return stillCalls.has(old.stepId) ? stepId === old.stepId : !formerNodes.has(stepId);
		});

	// First by a value that no other recorded call has, and only one request, such as a line's SKU.
	const values = new Map(unknown.map((call) => [call, new Set(tellingValues(call.request))]));
	const siblings = new Map<string, number>();
	for (const { stepId, request } of recorded)
		for (const value of new Set(tellingValues(request)))
			siblings.set(`${stepId} ${value}`, (siblings.get(`${stepId} ${value}`) ?? 0) + 1);
	for (const old of missing) {
		const among = candidates(old);
		const own = tellingValues(old.request).filter(
			(value) => siblings.get(`${old.stepId} ${value}`) === 1,
		);
		const sharers = own.map((value) => among.filter((call) => values.get(call)?.has(value)));
		pair(old, sharers.find(({ length }) => length === 1)?.[0]);
	}
	// Then by place, unless the step's calls have moved up or down.
	for (const old of missing.filter((call) => !pairs.has(call) && !moved.has(call.stepId))) {
		const among = candidates(old);
		const replacement = among.find(
			({ stepId, request }) => stepId !== old.stepId && request.target === old.request.target,
		);
		pair(old, among.find((call) => samePlace(old, call)) ?? replacement);
	}
	return pairs;
}

const CHECKPOINT_TARGET = 'a finished step';

/**
 * A checkpoint of inbox format 3 knew steps, but not their calls. Such a step counts as one call,
 * which is known by its number of items and, in a loop, by the items themselves.
 */
export const checkpointRequest = (itemCount: number, itemsInLoop?: string): CallRequest => ({
	target: `${CHECKPOINT_TARGET} with ${itemCount} items`,
	fields: itemsInLoop ? { items: itemsInLoop } : {},
});

export const isFromCheckpoint = ({ request }: CallIdentity): boolean =>
	request.target.startsWith(CHECKPOINT_TARGET);
