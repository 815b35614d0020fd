// Between what a request helper gives or throws, and the answer that the journal keeps.
import { isUtf8 } from 'node:buffer';
import { IncomingMessage, STATUS_CODES } from 'node:http';
import { Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { jsonParse } from 'n8n-workflow';

import { describeAnswer } from '../../../messages/explain';
import type { Answer, Failure } from '../../../model/call';
import { isObject } from '../../../systems/request';
import { isSecretName } from '../../../policy/calls/secrets';
import { wantsFullAnswer, type RequestOptions } from './requestOptions';

interface FullAnswer {
	body: unknown;
	headers?: Record<string, unknown>;
}

const isStream = (value: unknown): value is IncomingMessage =>
	isObject(value) && typeof value.pipe === 'function';

const FILE_FIELDS = ['contentType', 'encoding', 'contentDisposition', 'responseUrl'];

/** n8n reads a file's name and type from these fields of a stream. */
const fileOf = (stream: IncomingMessage): Record<string, unknown> =>
	Object.fromEntries(FILE_FIELDS.map((name) => [name, Reflect.get(stream, name)]));

/** n8n looks at those fields only if the stream is a real message. */
function toStream(bytes: Uint8Array, fields: object): IncomingMessage {
	const stream = Object.assign(new IncomingMessage(new Socket()), fields, { complete: true });
	stream.push(bytes);
	stream.push(null);
	return stream;
}

/** For a step that hands no headers on. */
export const withoutSecretHeaders = ({ headers = {}, ...answer }: Answer): Answer => ({
	...answer,
	headers: Object.fromEntries(Object.entries(headers).filter(([name]) => !isSecretName(name))),
});

function toAnswer(body: unknown, status?: number, headers?: FullAnswer['headers']): Answer {
	const head = { status, headers: { ...headers } };
	if (!ArrayBuffer.isView(body))
		return { ...head, text: typeof body === 'string' ? body : JSON.stringify(body) };
	const bytes = Buffer.from(body as Uint8Array);
	return isUtf8(bytes)
		? { ...head, text: bytes.toString() }
		: { ...head, base64: bytes.toString('base64') };
}

/** The answer's body as JSON where it is that, and otherwise as text. */
function contentOf(body: unknown): unknown {
	const text = ArrayBuffer.isView(body) ? new TextDecoder().decode(body) : body;
	return typeof text === 'string' && /^\s*[[{]/.test(text)
		? jsonParse(text, { fallbackValue: text })
		: text;
}

export interface Received {
	/** What the node gets. */
	value: unknown;
	content: unknown;
	headers?: FullAnswer['headers'];
	answer(status?: number): Answer | undefined;
}

/** A stream can be read only once, so the node gets another with the same bytes. Downloads pass untouched. */
export async function receive(
	value: unknown,
	options: RequestOptions,
	needsBody: boolean,
): Promise<Received> {
	const isFull = wantsFullAnswer(options);
	const { body, headers } = isFull ? (value as FullAnswer) : { body: value, headers: undefined };
	if (!isStream(body))
		return {
			value,
			headers,
			content: contentOf(body),
			answer: (status) => toAnswer(body, status, headers),
		};
	if (!needsBody && !/json|xml|^text\//.test(body.headers?.['content-type'] ?? 'text/plain'))
		return { value, headers, content: undefined, answer: () => undefined };

	const bytes = await buffer(body);
	const file = fileOf(body);
	const stream = toStream(bytes, { ...file, headers: body.headers, statusCode: body.statusCode });
	// n8n needs only the path's end, for a file's name. The rest of an address can be secret.
	const responseUrl =
		typeof file.responseUrl === 'string'
			? file.responseUrl
					.replace(/\?.*|(?<=\/\/)[^/]*@/g, '')
					.replace(/(?<=\/\/[^/]+)\/.*(?=\/)/, '')
			: undefined;
	return {
		value: isFull ? { ...(value as FullAnswer), body: stream } : stream,
		headers,
		content: contentOf(bytes),
		answer: (status) => ({
			...toAnswer(bytes, status, headers ?? body.headers),
			file: { ...file, responseUrl },
		}),
	};
}

interface HelperError {
	error?: unknown;
	response?: { data?: unknown; headers?: FullAnswer['headers'] };
	cause?: HelperError;
	errorResponse?: HelperError;
	context?: { data?: unknown };
	messages?: unknown[];
}

/** n8n 1 drops the error that it wraps, but keeps its message: the status, and the body as JSON. */
function bodyInMessage({ messages }: HelperError): unknown {
	const [, json] = /^\d{3} - (.+)$/s.exec(String(messages?.[0])) ?? [];
	return json && (jsonParse<unknown>(json, { fallbackValue: null }) ?? undefined);
}

export function receiveError(thrown: unknown): Received {
	const error = thrown as HelperError;
	const inner = [error, error.cause, error.errorResponse].find((one) => one?.response);
	const found =
		inner?.error ?? inner?.response?.data ?? error.context?.data ?? bodyInMessage(error);
	const body = isStream(found) ? undefined : found;
	const headers = inner?.response?.headers;
	return {
		value: undefined,
		headers,
		content: contentOf(body),
		answer: (status) => toAnswer(body, status, headers),
	};
}

function bytesOf({ text, base64, given, output }: Answer): Buffer {
	if (base64) return Buffer.from(base64, 'base64');
	const objects = given ?? output?.flat().map(({ json }) => json);
	return Buffer.from(
		text ?? (objects ? JSON.stringify(objects.length > 1 ? objects : (objects[0] ?? {})) : ''),
	);
}

/** A recorded answer, in the form that these options ask for. */
export function rebuildAnswer(answer: Answer, options: RequestOptions): unknown {
	const { status: statusCode = 200, headers: recorded = {} } = answer;
	const bytes = bytesOf(answer);
	const content = contentOf(bytes);
	const headers = {
		'content-type': typeof content === 'string' ? 'text/plain' : 'application/json',
		...recorded,
	};
	let body: unknown =
		options.encoding === 'text' ? bytes.toString() : content === '' ? undefined : content;
	if (options.encoding === null || options.encoding === 'arraybuffer') body = bytes;
	if (options.useStream || options.encoding === 'stream')
		body = toStream(bytes, { ...answer.file, headers, statusCode });
	return wantsFullAnswer(options)
		? { body, headers, statusCode, statusMessage: STATUS_CODES[statusCode] }
		: body;
}

/** A recorded failure, with the fields by which nodes and workflows tell one error from another. */
export function rebuildError(failure: Failure, answer: Answer = {}): Error {
	const status = /^\d{3}$/.test(failure.code) ? Number(failure.code) : undefined;
	if (status === undefined) return new Error(describeAnswer(failure));
	const data = contentOf(bytesOf(answer)) || failure.words;
	return Object.assign(
		new Error(`${status} - ${JSON.stringify(answer.text ?? failure.words ?? '')}`),
		{
			name: 'AxiosError',
			isAxiosError: true,
			code: status < 500 ? 'ERR_BAD_REQUEST' : 'ERR_BAD_RESPONSE',
			status,
			statusCode: status,
			error: data,
			response: { status, statusText: STATUS_CODES[status], headers: answer.headers, data },
		},
	);
}
