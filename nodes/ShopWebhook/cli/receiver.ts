import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { unescape } from 'node:querystring';

import { n8nVariable } from '../basics/environment';
import { describeError } from '../basics/failures';
import { Intake, unavailable } from '../intake';
import { logDelivery, respond, toRecord, type Log } from '../intake/respond';
import type { Judgement } from '../intake/verdict';
import { ADOBE_ADVICE } from '../senders/unsupported';
import type { Directory } from './directory';
import type { Health } from './health';

const UNKNOWN: Judgement = {
	verdict: 'unknownEndpoint',
	fix: 'No trigger has this path, or the request is not a POST. Check the URL in the shop, and publish the workflow.',
};
const CHALLENGED: Judgement = { verdict: 'senderUnsupported', fix: ADOBE_ADVICE };
const TIMEOUTS = {
	headersTimeout: 10_000,
	connectionsCheckingInterval: 1000,
	// Longer than proxies keep a connection, so that none sends on one that is being closed.
	keepAliveTimeout: 150_000,
};

/** The receiver's HTTP side. */
export class Receiver {
	private readonly intake = new Intake();
	private readonly prefix = `/${n8nVariable('N8N_ENDPOINT_WEBHOOK') ?? 'webhook'}/`;
	private readonly server = createServer(TIMEOUTS, (request, response) => {
		this.serve(request, response).catch((error: unknown) => {
			this.log('warn', `Shop Webhook: ${describeError(error)}`);
			response.destroy();
		});
	});

	constructor(
		private readonly directory: Directory,
		private readonly health: Health,
		private readonly log: Log,
	) {}

	/** Returns the URL that endpoints' paths are added to. */
	async listen(port: number, host: string): Promise<string> {
		await once(this.server.listen(port, host), 'listening');
		const { address, family, port: given } = this.server.address() as AddressInfo;
		return `http://${family === 'IPv6' ? `[${address}]` : address}:${given}${this.prefix}`;
	}

	/** Takes no new connection, and resolves once the requests under way have their answers. */
	async close(): Promise<void> {
		const closed = once(this.server.close(), 'close');
		const closeIdle = setInterval(() => this.server.closeIdleConnections(), 50);
		// A closed server no longer times out those who never finish their headers.
		const closeAll = setTimeout(() => this.server.closeAllConnections(), 40_000);
		await closed;
		clearInterval(closeIdle);
		clearTimeout(closeAll);
		await this.intake.flush();
	}

	private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
		const [url, query] = (request.url ?? '').split('?');
		// Or a sender that keeps its connection busy would keep the process from ending.
		if (!this.server.listening) response.setHeader('Connection', 'close');
		if (url === '/healthz') return await this.tellHealth(response);

		const receivedAt = Date.now();
		const ours = url.startsWith(this.prefix);
		const path = ours ? unescape(url.slice(this.prefix.length)).replace(/\/$/, '') : url;
		const found =
			ours && request.method === 'POST' && (await this.directory.find(path).catch(unavailable));
		if (found && 'ref' in found)
			return this.health.noteVerdict((await this.intake.take(found, request, response)).verdict);
		const refusal =
			found || (ours && new URLSearchParams(query).has('challenge') ? CHALLENGED : UNKNOWN);
		respond(request, response, refusal);
		logDelivery(this.log, path, toRecord(refusal, receivedAt));
	}

	/** The cause stays in the log, since it may name a host or a file. */
	private async tellHealth(response: ServerResponse): Promise<void> {
		const well = await this.health.isWell();
		const body = { status: well ? 'ok' : 'unavailable', endpoints: this.directory.paths.length };
		response.writeHead(well ? 200 : 503, { 'Content-Type': 'application/json' });
		response.end(JSON.stringify(body));
	}
}
