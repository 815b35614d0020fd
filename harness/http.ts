import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';

import { SECRET, sign } from './shop';
import { sleep } from './wait';

type Headers = Record<string, string | undefined>;
type Body = Parameters<typeof sign>[1];

export interface Answer {
	status?: number;
	headers: http.IncomingHttpHeaders;
	text: string;
}

/** A busy n8n can close an idle connection on which the next request is waiting already. */
export const OWN_CONNECTION = { Connection: 'close' };

/** A POST with exactly these headers, and the body in exactly these chunks. */
export async function postRaw(url: string, chunks: Body[], headers: Headers): Promise<Answer> {
	const given = Object.entries(headers).filter(([, value]) => value !== undefined);
	const request = http.request(url, {
		method: 'POST',
		headers: Object.fromEntries(given),
		agent: false,
	});
	const answered = once(request, 'response');
	request.on('error', () => {});
	for (const chunk of chunks.slice(0, -1)) {
		request.write(chunk);
		// Or the system would send the chunks as one.
		await sleep(100);
	}
	request.end(chunks.at(-1));
	const [response] = (await answered) as [http.IncomingMessage];
	return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

export const shopHeaders = (key: string, body: Body, time?: number): Headers => ({
	'Content-Type': 'application/json',
	'X-Shop-Signature': sign(SECRET, body, time),
	'X-Idempotency-Key': key,
});

export const postSigned = (
	url: string,
	key: string,
	body: Body,
	headers?: Headers,
): Promise<Answer> => postRaw(url, [body], { ...shopHeaders(key, body), ...headers });
