// The ids that an event's calls have been given.
import type { CallRecord } from '../../model/call';
import { valueAt, type Json } from '../../verify/body';
import { answerContent, idOfCall, idPathIn } from '../calls/answers';
import { isBooked } from '../calls/records';
import { hasMask } from '../calls/secrets';

type Id = string | number;

/** Of the type that the answer had, since an ERP may not take "7" for 7. */
export function idsBookedBy(call: CallRecord): Id[] {
	const id = isBooked(call) ? idOfCall(call) : undefined;
	// They outlast Erase, so an address must not pass for one.
	if (id === undefined || id.includes('@') || hasMask(id)) return [];
	const content = answerContent(call);
	const list = valueAt(content, 'result') ?? content;
	const isNumber = (value: Json | undefined): value is number => typeof value === 'number';
	if (Array.isArray(list) && list.every(isNumber) && String(list[0]) === id) return list;
	const value = valueAt(content, idPathIn(content) ?? '');
	return [isNumber(value) && String(value) === id ? value : id];
}
