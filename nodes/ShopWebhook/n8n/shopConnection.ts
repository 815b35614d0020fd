// Joins the shop connection to n8n: its request helper, its credential, and its loops.
import type { IncomingHttpHeaders } from 'node:http';
import type { ITriggerFunctions } from 'n8n-workflow';

import { n8nVariable } from '../basics/environment';
import { ShopConnection } from '../connection';
import { TIMEOUT_MS, type Transport } from '../connection/client';
import type { Loop } from '../worker/loop';
import { readCredentialData } from './credentials';
import { ownAddress, thisN8n } from './identity';
import { shared } from './shared';
import type { TriggerHost } from './triggerHost';

export const CONNECTION_CREDENTIAL = 'shopWebhookConnectionApi';

const TICK_MS = 10_000;
const NOT_READY_MS = 250;
// A shop that does not answer must not keep the orders that are here from running.
const AWAIT_COUNTER_MS = 20_000;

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
	const base = (settings.publicUrl || ownAddress(context)).replace(/\/+$/, '');
	// People paste the whole Production URL.
	return base.endsWith(route) ? base : base + route;
}

export interface ConnectionLoops {
	rounds: Loop;
	requests: Loop;
	counter: Loop;
	/** False at the start, until the shop has been asked whether this inbox is behind. */
	mayDispatch(): boolean;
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
	// A trigger that was just replaced may still be making a webhook, or raising the counter.
	const inTurn = async (chore: string, work: () => Promise<number>): Promise<number> => {
		if (!trigger.isReady()) return NOT_READY_MS;
		const name = `${host.ref.workflowId} ${host.ref.nodeId} ${chore}`;
		const working = Promise.resolve(shared.shopRounds.get(name)).then(work);
		shared.shopRounds.set(
			name,
			working.catch(() => {}),
		);
		return Math.min(await working, TICK_MS);
	};
	let checkedAt = Infinity;
	const isChecked = (): boolean => performance.now() >= checkedAt;
	async function count(): Promise<number> {
		checkedAt = Math.min(checkedAt, performance.now() + AWAIT_COUNTER_MS);
		return await connection.attendCounter().finally(() => (checkedAt = 0));
	}
	const counter = trigger.loop('counter', async () => await inTurn('counter', count));
	// What it has fetched waits for the counter.
	const round = async (): Promise<number> =>
		await connection.attend().finally(() => counter.wake());
	return {
		counter,
		mayDispatch: isChecked,
		rounds: trigger.loop('connection', async () =>
			isChecked() ? await inTurn('round', round) : NOT_READY_MS,
		),
		requests: trigger.loop('fetch', async () =>
			trigger.isReady() && (await connection.serveRequest()) ? 0 : Infinity,
		),
	};
}
