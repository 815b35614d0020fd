import type { IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';

import { MINUTE_MS } from '../basics/time';
import type { DashboardHost } from '../dashboard';
import { toLogin } from '../dashboard/login';
import { inboxOpener, parameter } from './context';
import { credentialId, readCredentialData } from './credentials';
import { noteVisitedDashboard } from './dashboardAddress';
import { asked } from './identity';
import { shared } from './shared';

/** Gives n8n no data, so that looking starts no execution. */
export function serveDashboard(context: IWebhookFunctions): IWebhookResponseData {
	const request = context.getRequestObject();
	const open = inboxOpener(context);
	const host: DashboardHost = {
		credentialId: credentialId(context),
		...asked(context),
		readOnly: parameter<boolean>(context, 'readOnly', false),
		baseUrl: context.getInstanceBaseUrl(),
		timeZone: context.getTimezone(),
		salt: context.getInstanceId(),
		address: request.ip ?? '',
		login: async () => toLogin(await readCredentialData(context, 'shopWebhookDashboardApi')),
		async open() {
			// Its id opens the events, so n8n must agree that it exists.
			await readCredentialData(context, 'shopWebhookApi', MINUTE_MS);
			return await open();
		},
		log: (level, message) => context.logger[level](message),
	};
	noteVisitedDashboard(context);
	// Not awaited: until this function returns, n8n holds a V8 isolate for the request.
	shared.dashboard.serve(host, request, context.getResponseObject()).catch(() => request.destroy());
	return { noWebhookResponse: true };
}
