import { createHmac } from 'node:crypto';

import { describeError } from '../basics/failures';
import { parseBody, textAt } from '../verify/body';

export type Authentication =
	| { kind: 'basic'; user: string; password: string }
	| { kind: 'bearer'; token: string }
	| { kind: 'header'; name: string; value: string };

export interface Target {
	url: string;
	secret: string;
	authentication?: Authentication;
	timeoutMs?: number;
}

export interface Dispatch {
	key: string;
	body: string | Uint8Array<ArrayBuffer>;
}

export interface Delivered {
	ok: boolean;
	/** Left out when there was no answer. */
	status?: number;
	/** The answer's body, or why there was none. */
	text: string;
}

export function sign(
	secret: string,
	body: Dispatch['body'],
	time = Math.floor(Date.now() / 1000),
): string {
	return `t=${time},v1=${createHmac('sha256', secret).update(`${time}.`).update(body).digest('hex')}`;
}

function authenticationHeader(authentication: Authentication | undefined): Record<string, string> {
	switch (authentication?.kind) {
		case 'basic': {
			const login = Buffer.from(`${authentication.user}:${authentication.password}`);
			return { Authorization: `Basic ${login.toString('base64')}` };
		}
		case 'bearer':
			return { Authorization: `Bearer ${authentication.token}` };
		case 'header':
			return { [authentication.name]: authentication.value };
		default:
			return {};
	}
}

/** One delivery, signed now. As for the shop, only 2xx counts and redirects are not followed. */
export async function deliver(target: Target, { key, body }: Dispatch): Promise<Delivered> {
	const parsed = parseBody(Buffer.from(body));
	const headers = {
		'Content-Type': 'application/json',
		'X-Shop-Signature': sign(target.secret, body),
		'X-Idempotency-Key': key,
		'X-Shop-Event': parsed.ok
			? textAt(parsed.body, 'event')
					.replace(/[^ -~]/g, '?')
					.slice(0, 255)
			: '',
		...authenticationHeader(target.authentication),
	};
	try {
		const signal = AbortSignal.timeout(target.timeoutMs ?? 30_000);
		const response = await fetch(target.url, {
			method: 'POST',
			headers,
			body,
			redirect: 'manual',
			signal,
		});
		return { ok: response.ok, status: response.status, text: await response.text() };
	} catch (error) {
		return { ok: false, text: describeError((error as Error).cause ?? error) };
	}
}
