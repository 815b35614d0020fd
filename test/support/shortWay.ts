import { randomUUID } from 'node:crypto';
import { once } from 'node:events';

import { connect, requestHead, statusIn } from '../../harness/crowds';
import { shopHeaders } from '../../harness/http';
import { throughout, until } from '../../harness/wait';

/** How many posts to this path n8n's router has seen. It needs N8N_LOG_LEVEL=debug. */
export const routed = (n8n, path) =>
	n8n.log.split(`Received webhook "POST" for path "${path}"`).length - 1;

/** Waits until this process answers a delivery without its router. */
export const takesShortWay = (
	n8n,
	shop,
	send = (key) => shop.send(key, 'unwired', {}, { url: `${n8n.url}/webhook/${shop.path}` }),
) =>
	until(async () => {
		const [before, key] = [routed(n8n, shop.path), randomUUID()];
		await send(key);
		await until(() => n8n.log.includes(key));
		return routed(n8n, shop.path) === before;
	}, 60_000);

/** Stops the process between a delivery's headers and its body, and gives the answer's status. */
export async function statusWhileStopping(n8n, shop) {
	const [url, body] = [`${n8n.url}/webhook/${shop.path}`, '{"event":"order.created"}'];
	const socket = connect(url).on('error', () => {});
	socket.write(
		requestHead(url, {
			...shopHeaders('last', body),
			'Content-Length': body.length,
			Expect: '100-continue',
		}),
	);
	await once(socket, 'data');
	const answered = Promise.race([once(socket, 'data'), once(socket, 'close')]);
	const stopping = n8n.stop();
	// An n8n that does not wait is gone by then.
	await throughout(1500, () => expect(n8n.child.exitCode).toBeNull());
	socket.write(body);
	const [answer] = await answered;
	await stopping;
	return statusIn(answer);
}
