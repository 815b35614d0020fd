import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parse } from 'flatted';
import type { IRunExecutionData } from 'n8n-workflow';

import { CLOCKS_VARIABLE, type Clocks } from '../nodes/ShopWebhook/basics/clocks';
import { OWN_CONNECTION } from './http';
import { freePort, Process } from './process';
import { CACHE, IS_N8N_1, N8N_PROGRAM, NAME, PACKAGE, run } from './provision';
import { until } from './wait';
import type { Credentials, Workflow } from './workflows';

export const OWNER = { email: 'owner@example.com', password: 'Demo-password-1' };

const QUIET = {
	N8N_LISTEN_ADDRESS: '127.0.0.1',
	N8N_WORKER_SERVER_ADDRESS: '127.0.0.1',
	N8N_DISABLED_MODULES: IS_N8N_1 ? '' : 'mcp-registry,instance-ai',
	// The defaults of n8n 2. Without them, n8n 1 mixes up its own simultaneous transactions, and
	// `$('Name')` gives nothing for a Code node.
	...(IS_N8N_1 && {
		DB_SQLITE_POOL_SIZE: '3',
		N8N_RUNNERS_ENABLED: 'true',
		N8N_DEFAULT_BINARY_DATA_MODE: 'filesystem',
	}),
	N8N_ENCRYPTION_KEY: 'throw-away-key',
	N8N_UNVERIFIED_PACKAGES_ENABLED: 'true',
	N8N_DIAGNOSTICS_ENABLED: 'false',
	N8N_VERSION_NOTIFICATIONS_ENABLED: 'false',
	N8N_TEMPLATES_ENABLED: 'false',
	N8N_VERIFIED_PACKAGES_ENABLED: 'false',
	N8N_DYNAMIC_BANNERS_ENABLED: 'false',
	N8N_PERSONALIZATION_ENABLED: 'false',
	N8N_LICENSE_AUTO_RENEW_ENABLED: 'false',
	N8N_SECURE_COOKIE: 'false',
	N8N_DISABLE_UI: process.env.N8N_DISABLE_UI,
	// Tests start n8n dozens of times.
	NODE_COMPILE_CACHE: path.join(CACHE, 'compiled'),
};

export interface N8nOptions {
	env?: NodeJS.ProcessEnv;
	/** Shorter waits for this n8n, its receivers and its command. */
	clocks?: Partial<Clocks>;
	command?: 'start' | 'worker' | 'webhook';
	parent?: string;
	/** Changes the folder before the first start. */
	prepare?(n8n: N8n): void;
	/** An n8n with the same database, or the original of a copy. Its owner's login is used. */
	like?: N8n;
}

export interface Execution {
	id: string;
	status: string;
	mode: string;
	stoppedAt?: string;
}

type Saved = { id: string; versionId: string };

/** One real n8n process on loopback, with a folder of its own and the packed package in it. */
export class N8n extends Process {
	readonly folder: string;
	readonly inboxFile: string;
	readonly packageFolder: string;
	readonly url: string;
	readonly env: NodeJS.ProcessEnv;
	/** What the command `shop-webhook` has in common with this n8n. */
	readonly sharedEnv: NodeJS.ProcessEnv;
	private cookie = '';

	private constructor(
		readonly command: string,
		readonly port: number,
		brokerPort: number,
		{ env, clocks = {}, parent = os.tmpdir() }: N8nOptions,
	) {
		super();
		this.folder = fs.mkdtempSync(path.join(parent, 'shop-webhook-'));
		this.inboxFile = path.join(this.folder, '.n8n/shop-webhook/inbox.sqlite');
		this.packageFolder = path.join(this.folder, '.n8n/nodes/node_modules', NAME);
		this.url = `http://127.0.0.1:${port}`;
		this.sharedEnv = {
			N8N_USER_FOLDER: this.folder,
			[CLOCKS_VARIABLE]: Object.entries(clocks)
				.map(([name, ms]) => `${name}=${ms}`)
				.join(),
		};
		this.env = {
			PATH: process.env.PATH,
			HOME: this.folder,
			...this.sharedEnv,
			N8N_PORT: String(port),
			N8N_RUNNERS_BROKER_PORT: String(brokerPort),
			QUEUE_HEALTH_CHECK_PORT: String(port),
			N8N_EDITOR_BASE_URL: this.url,
			WEBHOOK_URL: this.url,
			...QUIET,
			...env,
		};
	}

	static async create(options: N8nOptions = {}): Promise<N8n> {
		const n8n = new N8n(options.command ?? 'start', await freePort(), await freePort(), options);
		n8n.install(PACKAGE);
		options.prepare?.(n8n);
		await n8n.start();
		if (options.like) n8n.cookie = options.like.cookie;
		else if (n8n.command === 'start')
			await n8n.rest('POST', '/owner/setup', { ...OWNER, firstName: 'Demo', lastName: 'Owner' });
		return n8n;
	}

	install(from: string): void {
		const nodes = path.join(this.folder, '.n8n/nodes');
		fs.rmSync(nodes, { recursive: true, force: true });
		fs.cpSync(from, nodes, { recursive: true });
	}

	async start(env: NodeJS.ProcessEnv = {}): Promise<void> {
		Object.assign(this.env, env);
		const ready = /Editor is now accessible|worker is now ready|Webhook listener waiting/;
		await this.serve(
			process.execPath,
			[N8N_PROGRAM, this.command],
			{ env: this.env, cwd: this.folder },
			ready,
		);
	}

	async restart(signal?: NodeJS.Signals): Promise<void> {
		await this.stop(signal);
		await this.start();
	}

	async destroy(): Promise<void> {
		await this.stop('SIGKILL');
		fs.mkdirSync(path.join(CACHE, 'logs'), { recursive: true });
		fs.writeFileSync(path.join(CACHE, 'logs', `${this.command}-${this.port}.log`), this.log);
		fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
	}

	/** The installed command `shop-webhook`. */
	get program(): string {
		const manifest = fs.readFileSync(path.join(this.packageFolder, 'package.json'), 'utf8');
		return path.join(this.packageFolder, JSON.parse(manifest).bin['shop-webhook']);
	}

	async shopWebhook(args: string[], env?: NodeJS.ProcessEnv): Promise<string> {
		return await run(process.execPath, [this.program, ...args], this.folder, {
			...this.sharedEnv,
			...env,
		});
	}

	async rest<Data = unknown>(method: string, route: string, body?: object): Promise<Data> {
		const response = await fetch(`${this.url}/rest${route}`, {
			method,
			headers: { 'Content-Type': 'application/json', Cookie: this.cookie, ...OWN_CONNECTION },
			body: body && JSON.stringify(body),
		});
		const text = await response.text();
		if (!response.ok) throw new Error(`${method} ${route}: ${response.status} ${text}`);
		this.cookie = response.headers.get('set-cookie')?.split(';')[0] ?? this.cookie;
		return JSON.parse(text).data;
	}

	/** Returns what a node's `credentials` needs. */
	async credential(type: string, data: object): Promise<Credentials> {
		const body = { name: `${type} for tests`, type, data };
		const { id, name } = await this.rest<Credentials[string]>('POST', '/credentials', body);
		return { [type]: { id, name } };
	}

	async editCredential(credentials: Credentials, data: object): Promise<void> {
		const [[type, { id, name }]] = Object.entries(credentials);
		await this.rest('PATCH', `/credentials/${id}`, { name, type, data });
	}

	/** Saves a new workflow, or the new state of workflow `id`. */
	async save({ name, nodes, connections, settings }: Workflow, id?: string): Promise<Saved> {
		const body = {
			name,
			nodes,
			connections,
			settings: { executionOrder: 'v1', ...settings },
			pinData: {},
		};
		if (!id) return await this.rest('POST', '/workflows', { ...body, active: false });
		const { versionId } = await this.rest<Saved>('GET', `/workflows/${id}`);
		return await this.rest('PATCH', `/workflows/${id}`, { ...body, versionId });
	}

	async publish(workflow: Workflow, existingId?: string): Promise<string> {
		const { id, versionId } = await this.save(workflow, existingId);
		await this.rest('POST', `/workflows/${id}/activate`, { versionId });
		if (existingId) await this.applied(id);
		return id;
	}

	async unpublish(id: string): Promise<void> {
		await this.rest('POST', `/workflows/${id}/deactivate`, {});
		await this.applied(id);
	}

	async delete(id: string): Promise<void> {
		await this.rest('POST', `/workflows/${id}/archive`, {});
		await until(() => this.rest('DELETE', `/workflows/${id}`));
	}

	/** Asks with the wrong method, which reaches no node and leaves no trace in the inbox. */
	async isLive(webhookPath: string): Promise<boolean> {
		const response = await fetch(`${this.url}/webhook/${webhookPath}`, { method: 'DELETE' });
		return (await response.text()).includes('Did you mean');
	}

	async executions(workflowId: string): Promise<Execution[]> {
		const filter = encodeURIComponent(JSON.stringify({ workflowId }));
		const all: Execution[] = [];
		for (let page = ''; ; ) {
			const route = `/executions?filter=${filter}&limit=100${page}`;
			const { results, nextCursor } = await this.rest<{
				results: Execution[];
				nextCursor?: string;
			}>('GET', route);
			const fresh = results.filter(({ id }) => !all.some((known) => known.id === id));
			all.push(...fresh);
			if (fresh.length === 0 || results.length < 100 || nextCursor === null) return all;
			// n8n 2.41 pages by a cursor.
			page = nextCursor
				? `&cursor=${encodeURIComponent(nextCursor)}`
				: `&lastId=${all[all.length - 1].id}`;
		}
	}

	async execution(id: string): Promise<Execution & { data: IRunExecutionData }> {
		const execution = await this.rest<Execution & { data: string }>('GET', `/executions/${id}`);
		return { ...execution, data: parse(execution.data) };
	}

	/** Saves a workflow, presses Execute in the editor, and waits for the end. */
	async run(workflow: Workflow): ReturnType<N8n['execution']> {
		const workflowData = await this.save(workflow);
		const { executionId } = await this.rest<{ executionId: string }>(
			'POST',
			`/workflows/${workflowData.id}/run`,
			{
				workflowData,
				triggerToStartFrom: { name: workflow.nodes[0].name },
			},
		);
		await until(async () => (await this.execution(executionId)).stoppedAt);
		return await this.execution(executionId);
	}

	/** Presses Retry, once n8n has saved the execution. Gives the new one's status and error. */
	async retry(
		id: string,
		loadWorkflow = false,
	): Promise<{ id: string; status: string; error?: string }> {
		await until(async () =>
			['error', 'crashed', 'canceled'].includes((await this.execution(id)).status),
		);
		const retried = await this.rest<Execution>('POST', `/executions/${id}/retry`, { loadWorkflow });
		const { status, data } = await this.execution(retried.id);
		return { id: retried.id, status, error: data.resultData.error?.message };
	}

	/** n8n 2 applies a publication a moment after it has answered. */
	private async applied(id: string): Promise<void> {
		if (IS_N8N_1) return;
		const route = `/workflows/${id}/publication-status`;
		await until(
			async () => (await this.rest<{ status: string }>('GET', route)).status !== 'in_progress',
		);
	}
}
