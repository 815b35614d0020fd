const { randomUUID } = require('node:crypto');

const { Erp } = require('./erp');
const { N8n } = require('./n8n');
const { VERSION } = require('./provision');
const { SECRET, deliver, dispatch } = require('./shop');
const { sleep, until } = require('./wait');
const { action, node, post, trigger, webhook, workflow } = require('./workflows');

/** A user's installation: n8n, an ERP, an error workflow, and any number of endpoints. */
class Site {
	operators = new Map();
	/** Parameters and credentials that choose the inbox. */
	inbox = { parameters: {}, credentials: {} };

	static async create(options) {
		const site = new Site();
		site.erp = await Erp.create();
		site.n8n = await N8n.create(options);
		const alert = post('Alert', `${site.erp.url}/alerts`);
		const alerts = workflow('Alerts', node('Error', 'errorTrigger', 1), [[alert]]);
		site.errorWorkflow = await site.publishErrorWorkflow(alerts).catch(async (error) => {
			await site.destroy();
			throw error;
		});
		return site;
	}

	async publishErrorWorkflow(errorWorkflow) {
		// n8n 1 runs an error workflow as it is, and refuses to activate one.
		if (VERSION.startsWith('1.')) return (await this.n8n.save(errorWorkflow)).id;
		return await this.n8n.publish(errorWorkflow);
	}

	async destroy() {
		await this.n8n.destroy();
		this.erp.close();
	}

	async usePostgres(config) {
		const credentials = await this.n8n.credential('shopWebhookInboxApi', config);
		this.inbox = { parameters: { inbox: 'postgres' }, credentials };
	}

	/**
	 * Publishes a trigger with a credential of its own. By default output n posts its item to the
	 * ERP's step "n"; `steps(step)` gives the chain on output 0 instead.
	 */
	async endpoint(path, { credential, parameters, settings, steps, outputs = 4, ...more } = {}) {
		const endpoint = new Endpoint(this, path);
		endpoint.credentials =
			more.credentials ??
			(await this.n8n.credential('shopWebhookApi', { secret: SECRET, ...credential }));
		const step = (name) => post(name, `${this.erp.url}/${path}/${name}`);
		const first = trigger(
			{ path, ...this.inbox.parameters, ...parameters, settings: { ...settings } },
			{ ...endpoint.credentials, ...this.inbox.credentials },
		);
		endpoint.trigger = Object.assign(first, more.node);
		const branches = steps
			? [steps(step)]
			: Array.from({ length: outputs }, (_, n) => [step(String(n))]);
		const workflowSettings = { errorWorkflow: this.errorWorkflow, ...more.workflowSettings };
		endpoint.workflow = workflow(path, first, branches, workflowSettings);
		if (more.publish !== false) await endpoint.publish();
		return endpoint;
	}

	/** Publishes a chain of nodes behind a webhook, and returns a function that runs it. */
	async callable(nodes) {
		const path = randomUUID();
		const start = webhook({ path, responseMode: 'lastNode', responseData: 'firstEntryJson' });
		nodes.at(-1).alwaysOutputData = true;
		const all = node('All', 'aggregate', 1, { aggregate: 'aggregateAllItemData' });
		await this.n8n.publish(workflow(path, start, [[...nodes, all]]));
		await until(() => this.n8n.isLive(path));
		return async (input = {}) => {
			const headers = { 'Content-Type': 'application/json' };
			const request = { method: 'POST', headers, body: JSON.stringify(input) };
			const response = await fetch(`${this.n8n.url}/webhook/${path}`, request);
			if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
			return (await response.json()).data.filter((item) => Object.keys(item).length > 0);
		};
	}

	/** Runs the Shop Webhook node. A refusal comes back as an item with `error`. */
	async operate(credentials, { idempotencyKey, ...fixed }) {
		const parameters = {
			...this.inbox.parameters,
			...fixed,
			idempotencyKey: '={{ $json.body.key }}',
		};
		const all = { ...credentials, ...this.inbox.credentials };
		const name = JSON.stringify([parameters, all]);
		if (!this.operators.has(name)) {
			const step = action('Operate', parameters, all, { onError: 'continueRegularOutput' });
			const publishing = this.callable([step]);
			this.operators.set(name, publishing);
			// n8n's own database may be away just now.
			publishing.catch(() => this.operators.delete(name));
		}
		return await (
			await this.operators.get(name)
		)({ key: idempotencyKey });
	}
}

class Endpoint {
	constructor(site, path) {
		Object.assign(this, { site, path, url: `${site.n8n.url}/webhook/${path}` });
	}

	/** Publishes the workflow as it is now, with these options added to the trigger. */
	async publish(settings) {
		const { n8n } = this.site;
		Object.assign(this.trigger.parameters.settings, settings);
		const again = this.id !== undefined;
		this.id = await n8n.publish(this.workflow, this.id);
		// n8n applies a publication a moment after it has answered, and gives no sign of it.
		if (again) await sleep(3000);
		await until(() => n8n.isLive(this.trigger.parameters.path));
	}

	send(key, event, more, target) {
		return deliver({ url: this.url, secret: SECRET, ...target }, dispatch(key, event, more));
	}

	step = (name) => `${this.path}/${name}`;
	got = (name = '0') => this.site.erp.got(this.step(name));
	keys = (name) => this.got(name).map((item) => item.idempotencyKey);
	executions = () => this.site.n8n.executions(this.id);
	logged = () => this.site.n8n.deliveryLog().filter((line) => line.endpoint === this.path);

	/** The messages that reached the error workflow and contain `text`. */
	alerts(text = '') {
		return this.site.erp
			.got('alerts')
			.filter((alert) => alert.workflow.id === this.id)
			.map((alert) => (alert.trigger ?? alert.execution).error.message ?? '')
			.filter((message) => message.includes(text));
	}

	operate = (parameters) => this.site.operate(this.credentials, parameters);
	events = (filters = {}) => this.operate({ operation: 'getAll', returnAll: true, filters });
	deliveries = (filters = {}) =>
		this.operate({ resource: 'delivery', operation: 'getAll', returnAll: true, filters });
	byKey = async (operation, idempotencyKey, more) =>
		(await this.operate({ operation, idempotencyKey, ...more }))[0];
	health = async () => (await this.operate({ resource: 'endpoint', operation: 'getHealth' }))[0];

	/** Waits until the event has this status, and returns its story. */
	async reaches(key, status, timeoutMs = 180_000) {
		let event;
		const reached = async () => (event = await this.byKey('get', key)).status === status;
		await until(reached, timeoutMs, 1000).catch((cause) => {
			throw new Error(`${key} is not ${status}: ${JSON.stringify(event, null, 1)}`, { cause });
		});
		return event;
	}

	/** Waits until nothing is pending or running, and returns the counts. */
	async drained(timeoutMs = 400_000) {
		let counts;
		const idle = async () =>
			({ counts } = await this.health()) && counts.pending + counts.running === 0;
		await until(idle, timeoutMs, 1000).catch((cause) => {
			throw new Error(`${this.path} did not drain: ${JSON.stringify(counts)}`, { cause });
		});
		return counts;
	}
}

module.exports = { Site };
