// What a recorded answer says.
import type { Answer, CallRecord } from '../../model/call';
import { valueAt, type Json } from '../../verify/body';
import { isObject, readText } from '../../systems/request';
import { isMarkup, plainOf } from '../../systems/xml';
import { fieldsIn } from './fields';
import { Secrets } from './secrets';

const ID_NAMES = ['id', 'Id', 'ID', 'uuid', 'DocEntry', 'insertId'];
const ID_PARENTS = ['', 'data.', 'result.', 'result.0.', 'data.0.', 'body.', 'd.', '0.'];
const NUMBER_NAME = /(^|_|[a-z](?=[A-Z]))(id|no|number)$/i;

const LARGE_ANSWER = 2 ** 20;
const START_KEPT = 2000;

/** Without the run's secrets, their placeholders read as masks. */
export function answerOf(call: CallRecord, secrets = new Secrets(() => true)): Answer {
	return secrets.reveal<Answer>(call.answerWithTokens ?? call.answer ?? '{}');
}

/** Tokens are kept apart, so that they can go before the rest. */
export function storedAnswer(
	answer: Answer,
	secrets: Secrets,
): Pick<CallRecord, 'answer' | 'answerWithTokens'> {
	const tokens = new Secrets(secrets.isPublic);
	const content = answer.output ?? plainOf(readText(answer.text ?? ''));
	const named = fieldsIn([content, answer.headers]).filter(
		([path, , isSecret]) => isSecret || secrets.isSecretName(path.replace(/^.*\./, '')),
	);
	const whole = secrets.hide(answer);
	if (tokens.learn('', { secret: named.map(([, value]) => value) }, 'named').length === 0)
		return { answer: whole };
	return {
		answer: JSON.stringify(JSON.parse(whole), (_name, part: unknown) =>
			typeof part === 'string' ? tokens.mask(part) : part,
		),
		answerWithTokens: whole,
	};
}

/** For a call that is to have this answer from now on, or none. */
export const withAnswer = (call: CallRecord, answer: string | undefined): CallRecord => ({
	...call,
	answer,
	answerWithTokens: undefined,
	answerStart: undefined,
	erpId: undefined,
});

/** For a finished event, whose steps no longer need the answer. */
export function withoutLargeAnswer(call: CallRecord): CallRecord {
	if ((call.answer?.length ?? 0) <= LARGE_ANSWER) return call;
	const { status, text, output, given } = answerOf({ ...call, answerWithTokens: undefined });
	const whole = text ?? JSON.stringify(given ?? output) ?? '';
	const answerStart = { status, text: `${whole.slice(0, START_KEPT)}…` };
	return { ...withAnswer(call, undefined), answerStart, erpId: idOfCall(call) };
}

/** A person has entered it in place of the other side's answer. */
export const wasEntered = (call: CallRecord): boolean =>
	!call.found && answerOf(call).given !== undefined;

/** The answer as JSON, as far as it is that. */
export function answerContent(call: CallRecord): Json {
	const { given, output, text = '' } = answerOf(call);
	const content = given?.[0] ?? output?.[0]?.[0]?.json ?? readText(text);
	if (!isMarkup(content)) return content as Json;
	// Of XML, the first text of each name.
	const texts = fieldsIn(plainOf(content)).map(([path, value]): [string, string] => [
		path.replace(/^.*\.|\[\d+\]/g, ''),
		value,
	]);
	return Object.fromEntries(texts.reverse());
}

/** With Full Response, later steps read the answer under `body`. */
export const valueInAnswer = (content: Json, path: string): Json | undefined =>
	valueAt(content, path) ?? valueAt(content, path.replace(/^body\./, ''));

const isId = (value: Json | undefined): boolean =>
	typeof value === 'number' || (typeof value === 'string' && /^[^\s<]{1,80}$/.test(value));

/** Where an answer has the id of what was booked; '' if it is nothing but that. */
export function idPathIn(content: Json): string | undefined {
	if (typeof content !== 'object' || content === null)
		return isId(content) && /\d/.test(String(content)) ? '' : undefined;
	// In JSON-RPC, `id` only pairs the answer with its request.
	const isRpc = 'result' in content;
	const names = Object.keys(content);
	const paths = [
		...ID_PARENTS.slice(Number(isRpc)).flatMap((parent) => ID_NAMES.map((name) => parent + name)),
		...(isRpc ? ['result', 'result.0'] : names.filter((name) => NUMBER_NAME.test(name))),
		...names.filter((name) => isObject(valueAt(content, name))).map((name) => `${name}.id`),
		'0',
		'int',
	];
	return paths.find((path) => isId(valueAt(content, path)));
}

/** The other side's id for what this call has booked. */
export function idOfCall(call: CallRecord): string | undefined {
	if (call.erpId !== undefined) return call.erpId;
	const content = answerContent(call);
	const path = idPathIn(content);
	if (path !== undefined) return String(valueAt(content, path));
	return /\/([\w-]*\d[\w-]*)\/?$/.exec(String(answerOf(call).headers?.location ?? ''))?.[1];
}
