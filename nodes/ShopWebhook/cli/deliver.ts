import { describeError } from '../basics/failures';
import { clip } from '../basics/text';
import { SENDERS } from '../senders';
import { parseBody, textAt } from '../verify/body';
import { signatureHeaders, type Body, type Signer } from './signing';

export type Authentication =
	| { kind: 'basic'; user: string; password: string }
	| { kind: 'bearer'; token: string }
	| { kind: 'header'; name: string; value: string };

export interface Target extends Signer {
	url: string;
	authentication?: Authentication;
	timeoutMs?: number;
}

export interface Dispatch {
	key: string;
	body: Body;
	/** For the sender's headers. By default, what the body says. */
	event?: string;
	test?: boolean;
}

export interface Delivered {
	ok: boolean;
	/** Left out when there was no answer. */
	status?: number;
	/** The answer's body, or why there was none. */
	text: string;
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
export async function deliver(
	target: Target,
	{ key, body, event, test = false }: Dispatch,
): Promise<Delivered> {
	const parsed = parseBody(Buffer.from(body));
	const name = clip(event ?? (parsed.ok ? textAt(parsed.body, 'event') : '')).replace(
		/[^ -~]/g,
		'?',
	);
	const headers = {
		'Content-Type': 'application/json',
		...SENDERS[target.scheme ?? 'shop'].samples.headers({ event: name, key, test }),
		...signatureHeaders(target, key, body),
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
