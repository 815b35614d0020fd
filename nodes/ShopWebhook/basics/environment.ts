import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

// Deliveries ask for some of these, and n8n too reads each file only once.
const files = new Map<string, string>();

function readOnce(file: string): string {
	const text = files.get(file) ?? readFileSync(file, 'utf8');
	files.set(file, text);
	return text;
}

/** One of n8n's variables as n8n takes it: also from `<NAME>_FILE`, without quotes and spaces. */
export function n8nVariable(name: string): string | undefined {
	const file = process.env[`${name}_FILE`];
	const value = process.env[name] ?? (file ? readOnce(file) : undefined);
	return value?.trim().replace(/^(['"])(.*)\1$/, '$2');
}

/** `n8n worker` and `n8n webhook` run no triggers. */
export const isMainProcess = (): boolean => !['worker', 'webhook'].includes(process.argv[2]);

export const isQueueMode = (): boolean =>
	n8nVariable('EXECUTIONS_MODE') === 'queue' || !isMainProcess();

export const n8nUsesPostgres = (): boolean => n8nVariable('DB_TYPE') === 'postgresdb';

/** Our folder inside n8n's. n8n takes this one variable as it stands. */
export const ownFolder = (): string =>
	join(process.env.N8N_USER_FOLDER ?? homedir(), '.n8n', 'shop-webhook');

export const maxBodyBytes = (): number =>
	(Number(n8nVariable('N8N_PAYLOAD_SIZE_MAX')) || 16) * 2 ** 20;

/** From n8n 3 on, this package is loaded only if that is said. */
export const allowsUnverifiedPackages = (): boolean =>
	/^(true|1)$/i.test(n8nVariable('N8N_UNVERIFIED_PACKAGES_ENABLED') ?? '');

/** What n8n's webhook URLs begin with, where that is not the editor's address. */
export const webhookBaseUrl = (): string | undefined =>
	n8nVariable('N8N_WEBHOOK_URL') || n8nVariable('WEBHOOK_URL') || undefined;

/** What the Test URL has before the path, worked out as n8n does it for the editor. */
export function testWebhookUrl(): string {
	const [protocol, host, port, path] = Object.entries({
		PROTOCOL: 'http',
		HOST: 'localhost',
		PORT: '5678',
		PATH: '/',
	}).map(([name, usual]) => n8nVariable(`N8N_${name}`) || usual);
	const given =
		n8nVariable('N8N_WEBHOOK_URL') ||
		n8nVariable('N8N_EDITOR_BASE_URL') ||
		n8nVariable('WEBHOOK_URL');
	const base = given || `${protocol}://${host}:${port}${path}`;
	return `${base.replace(/\/$/, '')}/${n8nVariable('N8N_ENDPOINT_WEBHOOK_TEST') ?? 'webhook-test'}/`;
}
