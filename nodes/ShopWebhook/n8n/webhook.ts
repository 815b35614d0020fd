import type { IDataObject, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';

import { describeError, withDeadline } from '../basics/failures';
import { clip, quote } from '../basics/text';
import type { DeliveryRecord } from '../inbox/deliveries';
import type { EndpointRef } from '../inbox/endpoints';
import { accept } from '../intake/accept';
import { examine } from '../intake/examine';
import { RefusalLog } from '../intake/refusalLog';
import { toAnswer, type Outcome } from '../intake/verdict';
import { toItem } from '../policy/item';
import { header, type RawRequest } from '../verify/request';
import { endpointRef, inboxOpener, readCredential, readSettings, type Context } from './context';
import { once, shared } from './shared';

// The shop wants its answer within 5 s. A commit that lands later makes its retry a duplicate.
const DEADLINE_MS = 4000;
const RECHECK_CREDENTIAL_MS = 1000;

type Result = Outcome & { editorItem?: IDataObject };

/** Answers by itself: if n8n answered, it would first wait for a free execution slot. */
export async function receive(context: IWebhookFunctions): Promise<IWebhookResponseData> {
	const receivedAt = Date.now();
	const ref = endpointRef(context);
	const request = await readRequest(context);
	const result: Result =
		'verdict' in request
			? request
			: await withDeadline(
					judge(context, ref, request, receivedAt),
					DEADLINE_MS,
					'The database',
				).catch((error: unknown) => ({
					verdict: 'inboxUnavailable',
					fix: `The delivery could not be stored: ${describeError(error)}`,
				}));

	const { status, headers, body } = toAnswer(result);
	context.getResponseObject().status(status).set(headers).json(body);

	// Where the body was never read, the shop's headers at least say what it claimed to be.
	const claimed = (name: string): string =>
		status === 200 ? '' : header(context.getHeaderData(), name);
	const key = result.key || claimed('X-Idempotency-Key');
	const record = toRecord(
		{ ...result, key, name: result.name || claimed('X-Shop-Event') },
		receivedAt,
	);
	log(context, ref, record);
	if (context.getMode() === 'manual') {
		const json = result.editorItem;
		return { noWebhookResponse: true, workflowData: json && [[{ json }]] };
	}

	const open = inboxOpener(context);
	const name = `${ref.workflowId} ${ref.nodeId} ${ref.credentialId}`;
	const refusals = once(shared.refusalLogs, name, () => new RefusalLog());
	if (status === 200 && result.recorded) refusals.accepted();
	else refusals.add(ref, open, record, result.recorded);
	shared.activity.emit('answered');
	if (result.verdict === 'stored') shared.activity.emit('due', ref.workflowId);
	if (status === 200 && !shared.bootGuard.knows(ref.path)) {
		// A webhook process starts no triggers, so it learns of the other endpoints from the inbox.
		const others = await open()
			.then(async (inbox) => await inbox.paths())
			.catch(() => []);
		guardPaths(context, [ref.path, ...others]);
	}
	return { noWebhookResponse: true };
}

export function guardPaths(context: Context, paths: string[]): void {
	try {
		shared.bootGuard.remember(paths);
	} catch (error) {
		context.logger.warn(
			`Shop Webhook cannot note its paths for n8n's next boot: ${describeError(error)}`,
		);
	}
}

async function readRequest(context: IWebhookFunctions): Promise<RawRequest | Outcome> {
	const request = context.getRequestObject();
	try {
		await request.readRawBody();
		return { headers: request.headers, raw: request.rawBody };
	} catch (error) {
		// Discards the rest, so that the sender gets to read the answer.
		request.unpipe().resume();
		if ((error as { type?: string }).type === 'entity.too.large') {
			return {
				verdict: 'tooLarge',
				fix: "The body is over n8n's limit. Raise N8N_PAYLOAD_SIZE_MAX.",
			};
		}
		const cause = 'The body was cut off, or could not be unpacked';
		return {
			verdict: 'broken',
			cause,
			fix: `${cause}. Check the proxy and the Content-Encoding header.`,
		};
	}
}

async function judge(
	context: IWebhookFunctions,
	ref: EndpointRef,
	request: RawRequest,
	receivedAt: number,
): Promise<Result> {
	const settings = readSettings(context);
	const clock = { nowMs: receivedAt, windowSeconds: settings.replayWindow };
	let credential = await readCredential(context);
	let examined = examine(request, credential, clock);
	if (examined.kind === 'turnedAway') {
		// The secret may have been changed a moment ago, and each refusal counts against us.
		const latest = await readCredential(context, RECHECK_CREDENTIAL_MS);
		if (JSON.stringify(latest) !== JSON.stringify(credential)) {
			credential = latest;
			examined = examine(request, credential, clock);
		}
	}

	const inEditor = context.getMode() === 'manual';
	if (examined.kind === 'turnedAway') {
		const { outcome } = examined;
		if (outcome.verdict !== 'unreadable' || inEditor) return outcome;
		const inbox = await inboxOpener(context)();
		const recorded = await inbox.keepUnreadable(ref, toRecord(outcome, receivedAt), request.raw);
		return { ...outcome, recorded };
	}
	if (inEditor) {
		const editorItem = toItem({ ...examined.identity, receivedAt }, examined.body);
		return { verdict: 'editor', ...examined.identity, editorItem };
	}
	const delivery = { ...examined, raw: request.raw, scheme: credential.scheme, receivedAt };
	return await accept(await inboxOpener(context)(), ref, settings, delivery);
}

function toRecord(outcome: Outcome, receivedAt: number): DeliveryRecord {
	const { verdict, key = '', name = '', fix } = outcome;
	const durationMs = Math.max(0, Date.now() - receivedAt);
	return { key, name, receivedAt, verdict, status: toAnswer(outcome).status, durationMs, fix };
}

function log(context: IWebhookFunctions, ref: EndpointRef, record: DeliveryRecord): void {
	const { verdict, status, durationMs, fix } = record;
	const text = { endpoint: ref.path, key: clip(record.key), event: clip(record.name) };
	const fields = { ...text, verdict, status, durationMs, fix };
	// n8n's text log drops the metadata, so the message carries the fields as well.
	context.logger[status === 200 ? 'info' : 'warn'](
		`Shop Webhook delivery ${quote(fields)}`,
		fields,
	);
}
