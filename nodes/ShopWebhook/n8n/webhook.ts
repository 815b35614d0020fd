import type { IDataObject, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';

import { describeError } from '../basics/failures';
import type { Inbox } from '../inbox';
import type { EndpointRef } from '../inbox/endpoints';
import type { Route, Taken } from '../intake';
import { unstoredItem } from '../policy/item';
import { intakeOf, type IntakeSettings } from '../policy/settings';
import { endpointRef, inboxOpener, readSettings, type Context } from './context';
import { readCredential } from './credentials';
import { shared } from './shared';

/** Answers by itself: if n8n answered, it would first wait for a free execution slot. */
export async function receive(context: IWebhookFunctions): Promise<IWebhookResponseData> {
	const ref = endpointRef(context);
	const open = context.getMode() === 'manual' ? undefined : inboxOpener(context);
	const route: Route = {
		ref,
		open,
		settings: intakeOf(readSettings(context)),
		credential: async (fresh) => await readCredential(context, fresh),
		log: (level, message, fields) => context.logger[level](message, fields),
	};
	const taking = shared.intake.take(route, context.getRequestObject(), context.getResponseObject());
	if (open) {
		if (!shared.bootGuard.knows(ref.path)) learnPaths(context, ref, open);
		// Not awaited: until this function returns, n8n holds a V8 isolate for the request.
		taking
			.then((taken) => afterAnswer(ref, taken))
			.catch((error: unknown) => context.logger.error(`Shop Webhook: ${describeError(error)}`));
		return { noWebhookResponse: true };
	}
	const json = forEditor(await taking, route.settings);
	return { noWebhookResponse: true, workflowData: json && [[{ json }]] };
}

/** After a ping, the editor goes on listening. */
function forEditor(
	{ genuine, receivedAt, verdict, fix }: Taken,
	settings: IntakeSettings,
): IDataObject | undefined {
	if (!genuine)
		return fix === undefined
			? undefined
			: { refusal: `The delivery was refused (${verdict}). ${fix}` };
	return unstoredItem({ ...genuine, ...genuine.identity, receivedAt }, genuine.scheme, settings);
}

function afterAnswer(ref: EndpointRef, { verdict }: Taken): void {
	shared.activity.emit('answered');
	if (verdict === 'stored') shared.activity.emit('due', ref.workflowId);
}

/** A webhook process starts no triggers. Its own path is noted at once, since it may stop any time. */
function learnPaths(context: Context, ref: EndpointRef, open: () => Promise<Inbox>): void {
	guardPaths(context, [ref.path]);
	open()
		.then(async (inbox) => guardPaths(context, await inbox.paths()))
		// An inbox that is away shows in the delivery's answer.
		.catch(() => {});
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
