// What is the same for every shop's API: waiting, redirects, answers that are no JSON, and its clock.
import type { IncomingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

import { withDeadline } from '../basics/failures';
import { ShopError, type ShopAnswer, type ShopClient, type ShopRequest } from '../senders/api';
import { parseBody } from '../verify/body';
import { header } from '../verify/request';

export const TIMEOUT_MS = 60_000;
const WAITS = { tries: 4, usualMs: 2000, longestMs: 20_000 };
// The Date header has whole seconds, and takes a moment to arrive.
const SAME_CLOCK_MS = 2500;

/** Sends one request through n8n. It follows no redirect, and throws only if there is no answer. */
export type Transport = (
	request: ShopRequest,
) => Promise<{ status: number; headers: IncomingHttpHeaders; raw: Buffer }>;

function retryAfterMs(headers: IncomingHttpHeaders, shopNow: number): number | undefined {
	const given = header(headers, 'Retry-After');
	return Number(given) * 1000 || Math.max(0, Date.parse(given) - shopNow) || undefined;
}

/** Without its query, which may repeat a key. */
function redirectTarget(headers: IncomingHttpHeaders, from: string): string {
	const location = header(headers, 'Location');
	if (!URL.canParse(location, from)) return '';
	const { origin, pathname } = new URL(location, from);
	return origin + pathname;
}

export class Client implements ShopClient {
	private skewMs = 0;

	constructor(
		readonly baseUrl: string,
		private readonly transport: Transport,
	) {}

	now(): number {
		return Date.now() + this.skewMs;
	}

	async send(make: () => ShopRequest): Promise<ShopAnswer> {
		for (let tries = 1; ; tries++) {
			const request = make();
			const { status, headers, raw } = await this.exchange(request);
			const waitMs = retryAfterMs(headers, this.now());
			if (status === 429 && tries < WAITS.tries && (waitMs ?? 0) <= WAITS.longestMs) {
				await sleep(waitMs ?? WAITS.usualMs * tries, undefined, { ref: false });
				continue;
			}
			if (status === 429) throw new ShopError('throttled', undefined, waitMs);
			if (status >= 500) throw new ShopError('down', String(status), waitMs);
			if (status >= 300 && status < 400)
				throw new ShopError('redirected', redirectTarget(headers, request.url));
			const parsed = parseBody(raw);
			if (!parsed.ok && (status < 400 || status === 404)) throw new ShopError('notJson');
			return { status, headers, body: parsed.ok ? parsed.body : null };
		}
	}

	private async exchange(request: ShopRequest): ReturnType<Transport> {
		const answer = await withDeadline(this.transport(request), TIMEOUT_MS, 'The shop').catch(
			(error: unknown) => {
				// The error itself holds the request, with its keys.
				throw new ShopError(
					'unreachable',
					String((error as { code?: string }).code ?? 'no answer in time'),
				);
			},
		);
		// A cache's answer has the date of the day when it was made.
		const shopNow =
			Date.parse(header(answer.headers, 'Date')) + Number(header(answer.headers, 'Age')) * 1000;
		const skewMs = shopNow - Date.now();
		if (!Number.isNaN(skewMs)) this.skewMs = Math.abs(skewMs) < SAME_CLOCK_MS ? 0 : skewMs;
		return answer;
	}
}
