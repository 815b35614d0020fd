import { STATUS_CODES } from 'node:http';

import { clip } from '../basics/text';

/** What n8n keeps of a step's error. */
export interface StepError {
	/** An HTTP status, or a system code such as ECONNREFUSED. */
	code?: string;
	name?: string;
	message: string;
	/** The other side's own words, where n8n found any. */
	description?: string;
	/** The messages that n8n replaced with friendlier ones. */
	originals?: string[];
	itemIndex?: number;
	retryAfterMs?: number;
}

export type Way =
	/** The request never got there. */
	| 'unreached'
	/** The node could not build its request: a bad expression or credential. */
	| 'unsent'
	/** Answered 408, 500, 502 or 503. */
	| 'busy'
	| 'throttled'
	/** Answered with another 4xx. */
	| 'rejected'
	/** The node's own error. */
	| 'own'
	/** No answer, or one that says nothing of what was done. */
	| 'unanswered';

export interface Fault {
	way: Way;
	/** One word that is free of customer data. */
	code: string;
	/** Such as "422 unknown SKU". */
	answer: string;
}

const UNREACHED =
	/^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL|EPROTO|ERR_INVALID_URL|ERR_TLS_CERT_ALTNAME_INVALID|ERR_SSL_WRONG_VERSION_NUMBER|UNABLE_TO_\w+|\w*CERT\w*)$/;
// For nodes that give no code. A match can only make us more careful.
const SOUNDS_UNANSWERED =
	/time(d)?[ -]?out|ETIMEDOUT|ECONNRESET|ECONNABORTED|EPIPE|hang up|abort|terminated|connection.{0,30}(lost|closed|reset)/i;

function wayOfStatus(status: number): Way {
	if (status === 429) return 'throttled';
	if ([408, 500, 502, 503].includes(status)) return 'busy';
	return status >= 400 && status < 500 ? 'rejected' : 'unanswered';
}

function wayWithoutStatus({ code = '', name = '' }: StepError, text: string): [Way, string] {
	// Node names the system call, and nothing is sent before `connect` has succeeded.
	const early = /\b(?:connect|getaddrinfo) (E[A-Z_]+)/.exec(text)?.[1];
	if (early || UNREACHED.test(code)) return ['unreached', early ?? code];
	if (name === 'NodeSslError') return ['unreached', 'TLS'];
	if (name.startsWith('Expression') || /^Credentials? /.test(text)) return ['unsent', 'error'];
	if (/^E[A-Z_]{3,40}$/.test(code)) return ['unanswered', code];
	return SOUNDS_UNANSWERED.test(text) ? ['unanswered', 'timeout'] : ['own', 'error'];
}

/** Where n8n finds no message in an answer, it gives the status and the body as a JSON string. */
function ownWords(description = ''): string {
	const body = /^\d{3} - "?(.*?)"?$/s.exec(description.slice(0, 1000))?.[1].replaceAll('\\"', '"');
	return body === '{}' ? '' : (body ?? description);
}

export function toFault(error: StepError): Fault {
	const { code = '', message, description, originals = [] } = error;
	if (/^[1-5]\d\d$/.test(code)) {
		const words = ownWords(description) || STATUS_CODES[code] || message;
		return { way: wayOfStatus(Number(code)), code, answer: clip(`${code} ${words}`) };
	}
	const [way, word] = wayWithoutStatus(error, [message, description, ...originals].join('\n'));
	const answer = word === 'error' || word === 'timeout' ? message : `${word} ${message}`;
	return { way, code: word, answer: clip(answer) };
}

/** For texts that are kept apart from the event, and so cannot be erased with it. */
export const describeCode = (code: string): string => `${code} ${STATUS_CODES[code] ?? ''}`.trim();
