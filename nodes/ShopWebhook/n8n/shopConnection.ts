// Joins the shop connection to n8n: its request helper, its credential, and its loops.
import type { IncomingHttpHeaders } from 'node:http';
import type { ITriggerFunctions } from 'n8n-workflow';

import { n8nVariable, webhookBaseUrl } from '../basics/environment';
import { ShopConnection } from '../connection';
import { TIMEOUT_MS, type Transport } from '../connection/client';
import type { Loop } from '../worker/loop';
import { readCredentialData } from './credentials';
import { thisN8n } from './identity';
import { shared } from './shared';
import type { TriggerHost } from './triggerHost';

export const CONNECTION_CREDENTIAL = 'shopWebhookConnectionApi';

const TICK_MS = 10_000;
const NOT_READY_MS = 500;

/** A credential's test has only this older helper, so both use it. It keeps to n8n's proxy settings. */
export function transportOf({
	request,
}: {
	request(options: object): Promise<unknown>;
}): Transport {
	return async ({ url: uri, ...sent }) => {
		const options = {
			followRedirect: false,
			simple: false,
			resolveWithFullResponse: true,
			encoding: null,
		};
		const headers = { Accept: 'application/json', 'Cache-Control': 'no-cache', ...sent.headers };
		const answer = (await request({ ...sent, ...options, uri, headers, timeout: TIMEOUT_MS })) as {
			statusCode: number;
			headers: IncomingHttpHeaders;
			body?: Buffer | string;
		};
		return {
			status: answer.statusCode,
			headers: answer.headers,
			raw: Buffer.from(answer.body ?? ''),
		};
	};
}

function deliveryAddress(context: ITriggerFunctions, { settings, ref }: TriggerHost): string {
	const route = `/${n8nVariable('N8N_ENDPOINT_WEBHOOK') ?? 'webhook'}/${encodeURI(ref.path)}`;
	const base = (settings.publicUrl || (webhookBaseUrl() ?? context.getInstanceBaseUrl())).replace(
		/\/+$/,
		'',
	);
	// People paste the whole Production URL.
	return base.endsWith(route) ? base : base + route;
}

export interface ConnectionLoops {
	rounds: Loop;
	requests: Loop;
}

export function connectionLoops(
	context: ITriggerFunctions,
	host: TriggerHost,
	trigger: {
		loop(name: string, work: () => Promise<number>): Loop;
		lookAtWires(): Promise<void>;
		isReady(): boolean;
	},
): ConnectionLoops {
	const connection = new ShopConnection({
		...host,
		address: deliveryAddress(context, host),
		me: thisN8n(context),
		transport: transportOf(context.helpers),
		connectionCredential: async () =>
			await readCredentialData(context, CONNECTION_CREDENTIAL).catch(() => undefined),
		lookAtWires: trigger.lookAtWires,
		isClosed: () => host.phase === 'closed',
	});
	// The round of a trigger that was just replaced may still be making a webhook.
	const name = `${host.ref.workflowId} ${host.ref.nodeId}`;
	const attendInTurn = async (): Promise<number> => {
		const attending = Promise.resolve(shared.shopRounds.get(name)).then(
			async () => await connection.attend(),
		);
		shared.shopRounds.set(
			name,
			attending.catch(() => {}),
		);
		return await attending;
	};
	return {
		rounds: trigger.loop('connection', async () =>
			trigger.isReady() ? Math.min(await attendInTurn(), TICK_MS) : NOT_READY_MS,
		),
		requests: trigger.loop('fetch', async () =>
			trigger.isReady() && (await connection.serveRequest()) ? 0 : Infinity,
		),
	};
}
