// Whether what a look-up has found is what one call has booked. A wrong look-up must do no harm, so
// whatever is not certain is a miss.
import { isDeepStrictEqual } from 'node:util';

import type { CallRecord, CallRequest } from '../../model/call';
import type { LookUpMiss, VerifiedFields } from '../../model/lookUp';
import { recordsOfKnownSearch } from '../../systems';
import { isObject } from '../../systems/request';
import { valueAt, type Json } from '../../verify/body';
import { isReference } from '../personal';
import { idOfCall } from './answers';
import {
	holds,
	isTrivial,
	nameOf,
	plain,
	soughtIn,
	valuesIn,
	valuesOf,
	type Values,
} from './values';

export interface LookUpSearch {
	asked: CallRequest[];
	/** What the branch's reads have given. A value that only a Set node put in proves nothing. */
	read: Json[];
}

export interface LookUpFind extends LookUpSearch {
	/** The item that the branch has ended with, and the one record in it. */
	item: Json;
	record: Json;
}

export interface Subject {
	call: CallRecord;
	/** The same step's other finished calls, of this event and of recent ones. */
	others: CallRecord[];
	orderNumber: string | null;
}

const AROUND_RECORDS =
	/^_?(jsonrpc|ok|success|status(_?code)?|headers|meta|links|pag(e|ing|ination)\w*|per_?page|limit|offset|start|next\w*|prev\w*|cursor|has_?more|done|object|kind|query|filter|took|time|@?odata\..*|(total_?)?(count|size|pages|elements|items|results)?|total|length)$/i;
const SAYS_WHETHER = /^(found|exists)$/i;

/** The records in an item: those in its list if it is only an envelope, and otherwise itself. */
export function recordsIn(item: Json): Json[] {
	if (Array.isArray(item)) return item;
	const known = recordsOfKnownSearch(item);
	if (known) return known;
	if (!isObject(item)) return item === null || item === false || item === '' ? [] : [item];
	const entries = Object.entries(item);
	if (entries.some(([name, value]) => SAYS_WHETHER.test(name) && value === false)) return [];
	const isAround = ([name, value]: [string, Json]): boolean =>
		(AROUND_RECORDS.test(name) && (!Array.isArray(value) || /links/.test(name))) ||
		(name === 'id' && 'result' in item);
	const content = entries.filter((entry) => !isAround(entry)).map(([, value]) => value);
	const filled = content.filter((value) => recordsIn(value).length > 0);
	if (filled.length === 1 && typeof filled[0] === 'object') return recordsIn(filled[0]);
	const saysNothing = content.length === 0 && entries.length > 0 && item.count !== 0;
	return filled.length > 0 || saysNothing ? [item] : [];
}

function mapFields(
	request: CallRequest,
	found: Values,
	sought: string[],
): VerifiedFields['fields'] {
	const mapped = [...valuesOf(request)].flatMap(
		([field, values]): Array<[string, VerifiedFields['fields'][string]]> => {
			const paths = [...found.keys()].filter((path) => holds(found, path, values));
			const named = paths.filter((path) => nameOf(path) === nameOf(field));
			if (named.length > 0) return [[field, { at: named, all: true }]];
			// A small number that was searched for is an id, unless it is an amount that equals the search's limit.
			const isSoughtId = sought.includes(field) && !/qty|quant|amount|count|price|pos/i.test(field);
			const isTelling = paths.length > 0 && (isSoughtId || !values.every(isTrivial));
			return isTelling ? [[field, { at: paths, all: false }]] : [];
		},
	);
	return Object.fromEntries(mapped);
}

/** The other calls that do the same thing as this one. */
export const callsAlike = ({ call, others }: Subject): CallRecord[] =>
	others.filter(({ request }) => request.target === call.request.target);

/** No field contradicts the request, and those that agree fit no other call. */
function belongsTo(subject: Subject, find: LookUpFind, proof: VerifiedFields): boolean {
	const { call, orderNumber } = subject;
	const [sent, found] = [valuesOf(call.request), valuesIn(find.record)];
	const alike = callsAlike(subject);
	// In a new ERP, company 1 matches the id of the first order, which the trial cannot know.
	const isChance = (field: string, values: string[]): boolean =>
		!proof.fields[field].all &&
		values.every(isTrivial) &&
		alike.length > 0 &&
		alike.every(({ request }) => holds(valuesOf(request), field, values));
	const compared = [...sent].filter(
		([field, values]) => Object.hasOwn(proof.fields, field) && !isChance(field, values),
	);
	const agrees = compared.every(([field, values]) => {
		const { at, all } = proof.fields[field];
		return at[all ? 'every' : 'some']((path) => holds(found, path, values));
	});

	const read = [...valuesIn(find.read).values()].flat();
	const wasRead = (value: string): boolean =>
		read.some((text) => text === value || (value.length > 3 && text.includes(value)));
	// A customer's name and address are those of their earlier orders too, which we may never have seen.
	const isAboutOrder = [...sent.values()].flat().includes(plain(orderNumber ?? ''));
	const telling = compared.filter(([, values]) =>
		values.every((value) => wasRead(value) && (!isAboutOrder || isReference(value))),
	);

	// A filter can be ignored, but a record from /orders/17/lines is that order's.
	const inAddress = [...sent].filter(
		([field, values]) =>
			field.startsWith('(url)') &&
			find.asked.some((asked) => holds(valuesOf(asked), field, values)),
	);

	const id = proof.idAt === undefined ? undefined : found.get(proof.idAt)?.[0];
	const couldBe = (other: CallRecord): boolean => {
		const theirs = valuesOf(other.request);
		const isAlike = [...telling, ...inAddress].every(([field, values]) =>
			holds(theirs, field, values),
		);
		return isAlike || (id !== undefined && id === plain(idOfCall(other) ?? ''));
	};
	return (
		agrees &&
		telling.length > 0 &&
		(proof.idAt === undefined || id !== undefined) &&
		!alike.some(couldBe)
	);
}

/** A total or a customer can be the same in any two orders. */
function hasAnotherNumber({ call, orderNumber }: Subject, found: Values): boolean {
	const number = plain(orderNumber ?? '');
	if (number === '' || [...found.values()].flat().some((value) => value.includes(number)))
		return false;
	const names = new Set([...found.keys()].map(nameOf));
	return [...valuesOf(call.request)].some(
		([field, values]) => values.includes(number) && names.has(nameOf(field)),
	);
}

/** For a call that was accepted. `real` is what later steps got of it, and `needed` what they read. */
export function verify(
	subject: Subject,
	find: LookUpFind,
	real: Json,
	needed: string[],
): VerifiedFields | LookUpMiss {
	const { call } = subject;
	const found = valuesIn(find.record);
	const sought = soughtIn(call.request, find.asked);
	const id = plain(idOfCall(call) ?? '');
	const standIn = (['item', 'record'] as const).find(
		(part) =>
			isObject(find[part]) &&
			needed.every((path) => isDeepStrictEqual(valueAt(find[part], path), valueAt(real, path))),
	);
	const proof: VerifiedFields = {
		target: call.request.target,
		fields: mapFields(call.request, found, sought),
		sought,
		idAt: [...found.keys()].find((path) => /(^|\.)id$/i.test(path) && holds(found, path, [id])),
		standIn: standIn ?? 'item',
		needed,
	};
	if (hasAnotherNumber(subject, found) || !belongsTo(subject, find, proof)) return 'unrelated';
	return standIn ? proof : 'incomplete';
}

/** For a call in doubt: what stands in for its answer. */
export function standInFor(
	subject: Subject,
	find: LookUpFind,
	proof: VerifiedFields,
): { standIn: object } | LookUpMiss {
	if (!belongsTo(subject, find, proof)) return 'unrelated';
	const standIn = find[proof.standIn];
	const hasAll = proof.needed.every((path) => valueAt(standIn, path) !== undefined);
	return isObject(standIn) && hasAll ? { standIn } : 'incomplete';
}
