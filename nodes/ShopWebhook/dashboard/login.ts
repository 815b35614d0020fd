import { createHmac } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

import { MINUTE_MS } from '../basics/time';
import { authorization, equalInConstantTime, header } from '../verify/request';

export interface Login {
	user: string;
	password: string;
}

export const MIN_PASSWORD_LENGTH = 12;
const FREE_GUESSES = 5;
const FORGET_MS = 15 * MINUTE_MS;
const MAX_ADDRESSES = 1000;

export const toLogin = ({ user, password }: Record<string, unknown>): Login => ({
	user: String(user ?? '').trim(),
	password: String(password ?? '').trim(),
});

export function loginProblem({ user, password }: Login): string | undefined {
	if (!user || user.includes(':'))
		return "The dashboard's credential needs a user, without a colon.";
	if ([...password].length >= MIN_PASSWORD_LENGTH) return undefined;
	return `The dashboard's password needs at least ${MIN_PASSWORD_LENGTH} characters.`;
}

export type Admission = { kind: 'in' | 'unknown' } | { kind: 'wait'; seconds: number };

/** Checks logins, and makes an address that has guessed wrongly wait ever longer for its next try. */
export class LoginCheck {
	private readonly guesses = new Map<string, { count: number; at: number }>();

	admit(login: Login, headers: IncomingHttpHeaders, from: string, now: number): Admission {
		const sent = authorization(headers, 'basic');
		if (!sent) return { kind: 'unknown' };
		for (const [known, { at }] of this.guesses)
			if (now - at > FORGET_MS) this.guesses.delete(known);
		// Whoever has a great many addresses gets one turn for them all.
		const address = this.guesses.has(from) || this.guesses.size < MAX_ADDRESSES ? from : '';
		const { count, at } = this.guesses.get(address) ?? { count: 0, at: now };
		const waitMs = at + Math.min(1000 * 2 ** (count - FREE_GUESSES), MINUTE_MS) - now;
		// The right password waits too, or the answer would tell it from a wrong one.
		if (count >= FREE_GUESSES && waitMs > 0)
			return { kind: 'wait', seconds: Math.ceil(waitMs / 1000) };

		if (equalInConstantTime(Buffer.from(sent, 'base64'), `${login.user}:${login.password}`))
			return { kind: 'in' };
		this.guesses.set(address, { count: count + 1, at: now });
		return { kind: 'unknown' };
	}
}

/** Every form carries it. Another site cannot read our pages, and so cannot know it. */
export const formToken = ({ user, password }: Login, salt: string): string =>
	createHmac('sha256', password).update(`${salt}\n${user}`).digest('base64url');

export function isOwnForm(
	headers: IncomingHttpHeaders,
	form: URLSearchParams,
	token: string,
): boolean {
	const fromHere = ['', 'same-origin'].includes(header(headers, 'Sec-Fetch-Site'));
	return equalInConstantTime(form.get('token') ?? '', token) && fromHere;
}
