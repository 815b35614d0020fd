// A call's request and response, as they may be shown to a person.
import type { Answer, CallRecord, CallRequest } from '../../model/call';
import { readText } from '../../systems/request';
import type { Json } from '../../verify/body';
import { answerOf } from './answers';

export interface Exchange {
	request: CallRequest;
	/** Null if none is recorded. */
	response: { status: number | null; body: Json; enteredByPerson: boolean } | null;
}

/** The journal's target has the ids taken out, and keeps the real address among the fields. */
function asSent({ target, fields: { '(url)': url, ...fields } }: CallRequest): CallRequest {
	return { target: url ? target.replace(/ \S*/, () => ` ${url}`) : target, fields };
}

export function exchangeOf(call: CallRecord): Exchange {
	const [request, { failure }] = [asSent(call.request), call];
	if (call.answer === undefined && !call.answerStart) {
		const status = /^\d{3}$/.test(failure?.code ?? '') ? Number(failure?.code) : null;
		const isAnswered = failure && (status !== null || failure.verdict === 'refused');
		const body = failure?.words ?? null;
		return { request, response: isAnswered ? { status, body, enteredByPerson: false } : null };
	}
	// Its tokens are for later steps alone.
	const { status, text, given, output }: Answer =
		call.answerStart ?? answerOf({ ...call, answerWithTokens: undefined });
	const body = given ?? output?.[0]?.map(({ json }) => json) ?? (text ? readText(text) : null);
	const enteredByPerson = given !== undefined && !call.found;
	return { request, response: { status: status ?? null, body: body as Json, enteredByPerson } };
}
