import { randomUUID } from 'node:crypto';

import { until } from '../../harness/wait';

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
