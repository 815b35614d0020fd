const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parse } = require('flatted');

const { freePort, Process } = require('./process');
const { N8N, PACKAGE, CACHE, VERSION } = require('./provision');
const { until } = require('./wait');

const OWNER = { email: 'owner@example.com', password: 'Demo-password-1' };

const QUIET = {
	N8N_LISTEN_ADDRESS: '127.0.0.1',
	N8N_WORKER_SERVER_ADDRESS: '127.0.0.1',
	N8N_DISABLED_MODULES: VERSION.startsWith('1.') ? '' : 'mcp-registry,instance-ai',
	// The default of n8n 2. Without it, n8n 1 mixes up its own simultaneous transactions.
	...(VERSION.startsWith('1.') && { DB_SQLITE_POOL_SIZE: '3' }),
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
};

/** One real n8n process on loopback, with a folder of its own and the packed package in it. */
class N8n extends Process {
	static async create({ env = {}, command = 'start', parent = os.tmpdir() } = {}) {
		const n8n = new N8n();
		n8n.command = command;
		n8n.folder = fs.mkdtempSync(path.join(parent, 'shop-webhook-'));
		n8n.inboxFile = path.join(n8n.folder, '.n8n/shop-webhook/inbox.sqlite');
		n8n.port = await freePort();
		n8n.url = `http://127.0.0.1:${n8n.port}`;
		n8n.env = {
			PATH: process.env.PATH,
			HOME: n8n.folder,
			N8N_USER_FOLDER: n8n.folder,
			N8N_PORT: String(n8n.port),
			N8N_RUNNERS_BROKER_PORT: String(await freePort()),
			QUEUE_HEALTH_CHECK_PORT: String(n8n.port),
			N8N_EDITOR_BASE_URL: n8n.url,
			WEBHOOK_URL: n8n.url,
			...QUIET,
			...env,
		};
		fs.cpSync(PACKAGE, path.join(n8n.folder, '.n8n/nodes'), { recursive: true });
		await n8n.start();
		if (command === 'start') await n8n.setUpOwner();
		return n8n;
	}

	async start(env = {}) {
		Object.assign(this.env, env);
		const seen = this.log.length;
		const program = path.join(N8N, 'node_modules/n8n/bin/n8n');
		this.spawn(process.execPath, [program, this.command], { env: this.env, cwd: this.folder });
		const ready = /Editor is now accessible|worker is now ready|Webhook listener waiting/;
		await until(() => ready.test(this.log.slice(seen)) || this.child.exitCode !== null, 240_000);
		if (this.child.exitCode !== null) throw new Error(`n8n did not start:\n${this.log}`);
	}

	async destroy() {
		await this.stop('SIGKILL');
		fs.mkdirSync(path.join(CACHE, 'logs'), { recursive: true });
		fs.writeFileSync(path.join(CACHE, 'logs', `${this.command}-${this.port}.log`), this.log);
		fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
	}

	async rest(method, route, body) {
		const response = await fetch(`${this.url}/rest${route}`, {
			method,
			headers: { 'Content-Type': 'application/json', Cookie: this.cookie ?? '' },
			body: body && JSON.stringify(body),
		});
		const text = await response.text();
		if (!response.ok) throw new Error(`${method} ${route}: ${response.status} ${text}`);
		this.cookie = response.headers.get('set-cookie')?.split(';')[0] ?? this.cookie;
		return JSON.parse(text).data;
	}

	async setUpOwner() {
		await this.rest('POST', '/owner/setup', { ...OWNER, firstName: 'Demo', lastName: 'Owner' });
	}

	/** Returns what a node's `credentials` needs. */
	async credential(type, data) {
		const { id, name } = await this.rest('POST', '/credentials', {
			name: `${type} for tests`,
			type,
			data,
		});
		return { [type]: { id, name } };
	}

	async editCredential(credentials, data) {
		const [[type, { id, name }]] = Object.entries(credentials);
		await this.rest('PATCH', `/credentials/${id}`, { name, type, data });
	}

	/** Saves a new workflow, or the new state of workflow `id`. */
	async save({ name, nodes, connections, settings }, id) {
		const body = {
			name,
			nodes,
			connections,
			settings: { executionOrder: 'v1', ...settings },
			pinData: {},
		};
		if (!id) return await this.rest('POST', '/workflows', { ...body, active: false });
		const { versionId } = await this.rest('GET', `/workflows/${id}`);
		return await this.rest('PATCH', `/workflows/${id}`, { ...body, versionId });
	}

	async publish(workflow, existingId) {
		const { id, versionId } = await this.save(workflow, existingId);
		await this.rest('POST', `/workflows/${id}/activate`, { versionId });
		return id;
	}

	async unpublish(id) {
		await this.rest('POST', `/workflows/${id}/deactivate`, {});
	}

	/** Asks with the wrong method, which reaches no node and leaves no trace in the inbox. */
	async isLive(webhookPath) {
		const response = await fetch(`${this.url}/webhook/${webhookPath}`, { method: 'DELETE' });
		return (await response.text()).includes('Did you mean');
	}

	async executions(workflowId) {
		const filter = encodeURIComponent(JSON.stringify({ workflowId }));
		const all = [];
		for (let last = ''; ; last = `&lastId=${all.at(-1).id}`) {
			const { results } = await this.rest('GET', `/executions?filter=${filter}&limit=100${last}`);
			const fresh = results.filter(({ id }) => !all.some((known) => known.id === id));
			all.push(...fresh);
			if (fresh.length === 0 || results.length < 100) return all;
		}
	}

	async execution(id) {
		const execution = await this.rest('GET', `/executions/${id}`);
		return { ...execution, data: parse(execution.data) };
	}

	/** The package's log lines about deliveries. */
	deliveryLog() {
		return [...this.log.matchAll(/Shop Webhook delivery (\{.*\})/g)].map(([, json]) =>
			JSON.parse(json),
		);
	}
}

module.exports = { N8n, OWNER };
