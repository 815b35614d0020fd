// Some things only a request can bring about, so the trigger calls its own URL with a pass.
import { randomUUID } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import type { IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';

import { n8nVariable } from '../basics/environment';
import { header } from '../verify/request';
import { snapshotOf } from './engine/snapshot';
import { PASS_HEADER, shared, type OwnRequest } from './shared';

const TIMEOUT_MS = 10_000;

/** Calls this very process, which the public URL may not lead back to. The request holds no data. */
export async function callOwnUrl(path: string, purpose: OwnRequest): Promise<void> {
	const pass = randomUUID();
	const listens = n8nVariable('N8N_LISTEN_ADDRESS') ?? '::';
	const prefix =
		'item' in purpose
			? (n8nVariable('N8N_ENDPOINT_WEBHOOK_TEST') ?? 'webhook-test')
			: (n8nVariable('N8N_ENDPOINT_WEBHOOK') ?? 'webhook');
	const tls = n8nVariable('N8N_PROTOCOL') === 'https' && n8nVariable('N8N_SSL_KEY');
	const options = {
		host: ['::', '0.0.0.0'].includes(listens) ? '127.0.0.1' : listens,
		port: n8nVariable('N8N_PORT') ?? 5678,
		path: encodeURI(`/${prefix}/${path}`),
		method: 'POST',
		headers: { [PASS_HEADER]: pass },
		signal: AbortSignal.timeout(TIMEOUT_MS),
		// Not n8n's agent, which may lead through a proxy. Its certificate is for its public name.
		agent: tls ? new https.Agent({ rejectUnauthorized: false }) : new http.Agent(),
	};
	shared.ownRequests.set(pass, purpose);
	await new Promise((resolve, reject) => {
		(tls ? https : http)
			.request(options, (answer) => resolve(answer.resume()))
			.on('error', reject)
			.end();
	}).finally(() => shared.ownRequests.delete(pass));
}

/** Nothing for any other request. */
export function answerOwnRequest(context: IWebhookFunctions): IWebhookResponseData | undefined {
	const pass = header(context.getHeaderData(), PASS_HEADER);
	const purpose = shared.ownRequests.get(pass);
	shared.ownRequests.delete(pass);
	if (!purpose) return undefined;
	if ('item' in purpose)
		return context.getMode() === 'manual'
			? { workflowData: [[{ json: purpose.item }]] }
			: undefined;
	purpose.report(snapshotOf(context));
	context.getResponseObject().status(204).end();
	return { noWebhookResponse: true };
}
