import type {
	ICredentialsDecrypted,
	ICredentialTestFunctions,
	INodeCredentialDescription,
	INodeCredentialTestResult,
	INodeProperties,
} from 'n8n-workflow';

import { describeError } from '../../basics/failures';
import { tryShop } from '../../connection/shop';
import { loginProblem, toLogin } from '../../dashboard/login';
import { Inbox } from '../../inbox';
import { PostgresDatabase, type PostgresConfig } from '../../inbox/drivers/postgres';
import { describeShopTrouble } from '../../messages/connection';
import { credentialProblem, missingEventId } from '../../senders/credentialProblem';
import { toCredential } from '../../verify/credential';
import { MIN_KEY_LENGTH } from '../../verify/seal';
import { CONNECTION_CREDENTIAL, transportOf } from '../shopConnection';

export const credentialTest = {
	async testShop({ data }: ICredentialsDecrypted): Promise<INodeCredentialTestResult> {
		const credential = toCredential({ ...data });
		const problem = credentialProblem(credential) ?? missingEventId(credential);
		if (problem) return { status: 'Error', message: problem };
		const message =
			'The fields are complete. This was checked locally: only a delivery from the shop can show that the secret is the right one.';
		return { status: 'OK', message };
	},

	async testDashboard({ data }: ICredentialsDecrypted): Promise<INodeCredentialTestResult> {
		const problem = loginProblem(toLogin({ ...data }));
		return problem
			? { status: 'Error', message: problem }
			: { status: 'OK', message: 'Staff can log in with this.' };
	},

	async testConnection(
		this: ICredentialTestFunctions,
		{ data }: ICredentialsDecrypted,
	): Promise<INodeCredentialTestResult> {
		const trouble = await tryShop({ ...data }, transportOf(this.helpers));
		if (trouble) return { status: 'Error', message: describeShopTrouble(trouble) };
		return { status: 'OK', message: 'The shop answers, and the key has the rights.' };
	},

	async testInbox({ data }: ICredentialsDecrypted): Promise<INodeCredentialTestResult> {
		const keyLength = String(data?.receiverKey ?? '').trim().length;
		if (keyLength > 0 && keyLength < MIN_KEY_LENGTH) {
			const message = `The receiver key needs at least ${MIN_KEY_LENGTH} characters. Make one with: openssl rand -hex 32`;
			return { status: 'Error', message };
		}
		const tried = new Inbox(new PostgresDatabase(data as unknown as PostgresConfig));
		try {
			await tried.upkeep.id();
			return { status: 'OK', message: `The inbox is ready at ${tried.location.location}.` };
		} catch (error) {
			return { status: 'Error', message: describeError(error) };
		} finally {
			await tried.close();
		}
	},
};

export const inboxCredentials: INodeCredentialDescription[] = [
	{ name: 'shopWebhookApi', displayName: 'Webhook Secret', required: true, testedBy: 'testShop' },
	{
		name: 'shopWebhookInboxApi',
		displayName: 'Postgres Inbox',
		required: true,
		testedBy: 'testInbox',
		displayOptions: { show: { inbox: ['postgres'] } },
	},
];

export const triggerCredentials: INodeCredentialDescription[] = [
	...inboxCredentials,
	{
		name: CONNECTION_CREDENTIAL,
		displayName: 'Shop Connection',
		required: true,
		testedBy: 'testConnection',
		displayOptions: { show: { connect: [true] } },
	},
];

export const connect: INodeProperties = {
	displayName: 'Manage Webhooks and Fetch Orders',
	name: 'connect',
	type: 'boolean',
	noDataExpression: true,
	default: false,
	description:
		"Whether to register the shop's webhooks, keep them switched on, and fetch orders that never came. For Shopify, Stripe and WooCommerce.",
};

export const inbox: INodeProperties = {
	displayName: 'Inbox',
	name: 'inbox',
	type: 'options',
	noDataExpression: true,
	default: 'builtIn',
	description:
		'Where events are kept. The trigger and the nodes that look at its events must use the same.',
	options: [
		{
			name: 'Built-In',
			value: 'builtIn',
			description: "A file in n8n's own folder, with nothing to set up",
		},
		{ name: 'Postgres', value: 'postgres', description: 'Needed when n8n runs in queue mode' },
	],
};
