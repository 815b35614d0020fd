import { randomUUID } from 'node:crypto';

import { STAFF, Visitor } from './dashboard';
import { Endpoint, OrderEndpoint } from './endpoint';
import { Erp } from './erp';
import { example, withoutLookUps } from './examples';
import { OWN_CONNECTION } from './http';
import { N8n, type N8nOptions } from './n8n';
import { IS_N8N_1 } from './provision';
import { Receiver } from './receiver';
import { SECRET } from './shop';
import { range, until } from './wait';
import * as build from './workflows';
import type { Credentials, Node, Parameters, Workflow } from './workflows';

export interface EndpointOptions {
	credential?: object;
	credentials?: Credentials;
	parameters?: Parameters;
	/** The trigger's options. */
	settings?: Parameters;
	/** The trigger node's own settings. */
	node?: object;
	workflowSettings?: Parameters;
	/** The chain on output 0. `step` makes a node that posts its item to the ERP. */
	steps?(step: (name: string, json?: string) => Node): Node[];
	/** Wires for those steps, in place of the chain. */
	wires?: string[];
	outputs?: number;
	/** Changes the workflow before it is published. */
	edit?(workflow: Workflow): void;
	publish?: boolean;
}

type Callable<Item> = (input?: object) => Promise<Item[]>;

/** A user's installation: n8n, an ERP, an error workflow, and any number of endpoints. */
export class Site {
	errorWorkflow = '';
	/** Parameters and credentials that choose the inbox. */
	inbox: { parameters: Parameters; credentials: Credentials } = { parameters: {}, credentials: {} };
	private readonly operators = new Map<string, Promise<Callable<unknown>>>();
	private readonly erps: Erp[] = [];
	private readonly receivers: Receiver[] = [];
	/** Where new endpoints get their deliveries, if not at n8n. */
	wayIn?: Receiver;

	constructor(
		public n8n: N8n,
		readonly erp: Erp,
	) {}

	static async create(options?: N8nOptions): Promise<Site> {
		const erp = await Erp.create();
		const site = new Site(await N8n.create(options), erp);
		const alert = build.post('Alert', `${erp.url}/alerts`);
		const alerts = build.workflow('Alerts', build.node('Error', 'errorTrigger', 1), [[alert]]);
		site.errorWorkflow = await site.publishErrorWorkflow(alerts).catch(async (error: unknown) => {
			await site.destroy();
			throw error;
		});
		return site;
	}

	async publishErrorWorkflow(errorWorkflow: Workflow): Promise<string> {
		// n8n 1 runs an error workflow as it is, and refuses to activate one.
		if (IS_N8N_1) return (await this.n8n.save(errorWorkflow)).id;
		return await this.n8n.publish(errorWorkflow);
	}

	async destroy(): Promise<void> {
		for (const receiver of this.receivers) await receiver.destroy();
		await this.n8n.destroy();
		for (const erp of [this.erp, ...this.erps]) erp.close();
	}

	async receiver(env?: NodeJS.ProcessEnv): Promise<Receiver> {
		const receiver = await Receiver.create(this.n8n, env);
		this.receivers.push(receiver);
		return receiver;
	}

	async usePostgres(config: object): Promise<void> {
		const credentials = await this.n8n.credential('shopWebhookInboxApi', config);
		this.inbox = { parameters: { inbox: 'postgres' }, credentials };
	}

	/** Publishes a trigger with a credential of its own. By default output n posts to the step "n". */
	async endpoint(path: string, options: EndpointOptions = {}): Promise<Endpoint> {
		const { steps, wires, outputs = 4 } = options;
		const step = (name: string, json?: string): Node =>
			build.post(name, `${this.erp.url}/${path}/${name}`, json);
		const branches = steps ? [steps(step)] : range(outputs).map((n) => [step(String(n))]);
		const workflow = build.workflow(path, build.trigger({}), branches);
		if (wires) build.wire(Object.assign(workflow, { connections: {} }), ...wires);
		return await this.setUp(new Endpoint(this, path, workflow), options);
	}

	/** Publishes an example, order-to-erp by default, against an ERP of its own. Its look-ups stay in only if asked for. */
	async orders(
		path: string,
		options: EndpointOptions & { erp?: Erp; example?: string; lookUps?: boolean } = {},
	): Promise<OrderEndpoint> {
		const erp = options.erp ?? (await Erp.create());
		this.erps.push(erp);
		const workflow = { ...example(options.example ?? 'order-to-erp', erp.url), name: path };
		if (options.lookUps) erp.answerSearches();
		else withoutLookUps(workflow);
		return await this.setUp(new OrderEndpoint(this, path, workflow, erp), options);
	}

	/** Publishes a dashboard for this endpoint's credential, in a workflow of its own. */
	async dashboard(
		shop: Endpoint,
		parameters: Parameters = {},
		settings?: Parameters,
	): Promise<Visitor & { id: string }> {
		const path = `${shop.path}-board`;
		const login = await this.n8n.credential('shopWebhookDashboardApi', STAFF);
		const node = build.node(
			'Dashboard',
			'n8n-nodes-shop-webhook.shopWebhookDashboard',
			1,
			{ path, ...this.inbox.parameters, ...parameters },
			{
				webhookId: randomUUID(),
				credentials: { ...login, ...shop.credentials, ...this.inbox.credentials },
			},
		);
		const id = await this.n8n.publish(build.workflow(path, node, [], settings));
		await until(() => this.n8n.isLive(path));
		return Object.assign(new Visitor(`${this.n8n.url}/webhook/${path}`), { id });
	}

	/** Publishes a chain of nodes behind a webhook, and returns a function that runs it. */
	async callable<Item>(nodes: Node[]): Promise<Callable<Item>> {
		const path = randomUUID();
		const start = build.webhook({ path, responseMode: 'lastNode', responseData: 'firstEntryJson' });
		nodes[nodes.length - 1].alwaysOutputData = true;
		const all = build.node('All', 'aggregate', 1, { aggregate: 'aggregateAllItemData' });
		await this.n8n.publish(build.workflow(path, start, [[...nodes, all]]));
		await until(() => this.n8n.isLive(path));
		return async (input = {}) => {
			const headers = { 'Content-Type': 'application/json', ...OWN_CONNECTION };
			const request = { method: 'POST', headers, body: JSON.stringify(input) };
			const response = await fetch(`${this.n8n.url}/webhook/${path}`, request);
			if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
			const { data } = (await response.json()) as { data: Array<Item & object> };
			return data.filter((item) => Object.keys(item).length > 0);
		};
	}

	/** A Shop Webhook node for this site's inbox. */
	action(name: string, parameters: Parameters, credentials: Credentials, more = {}): Node {
		const { inbox } = this;
		return build.action(
			name,
			{ ...inbox.parameters, ...parameters },
			{ ...credentials, ...inbox.credentials },
			more,
		);
	}

	/** Runs the Shop Webhook node. A refusal comes back as an item with `error`. */
	async operate<Item>(
		credentials: Credentials,
		{ idempotencyKey, ...fixed }: Parameters,
	): Promise<Item[]> {
		const parameters = { ...fixed, idempotencyKey: '={{ $json.body.key }}' };
		const name = JSON.stringify([parameters, credentials, this.inbox]);
		let operator = this.operators.get(name);
		if (!operator) {
			operator = this.callable([
				this.action('Operate', parameters, credentials, { onError: 'continueRegularOutput' }),
			]);
			this.operators.set(name, operator);
			// n8n's own database may be away just now.
			operator.catch(() => this.operators.delete(name));
		}
		return (await (
			await operator
		)({ key: idempotencyKey })) as Item[];
	}

	private async setUp<Kind extends Endpoint>(
		endpoint: Kind,
		options: EndpointOptions,
	): Promise<Kind> {
		const { trigger, workflow, path } = endpoint;
		endpoint.credentials =
			options.credentials ??
			(await this.n8n.credential('shopWebhookApi', { secret: SECRET, ...options.credential }));
		const settings = { ...(trigger.parameters.settings as object), ...options.settings };
		Object.assign(trigger, { webhookId: randomUUID(), ...options.node });
		trigger.parameters = {
			...trigger.parameters,
			path,
			...this.inbox.parameters,
			...options.parameters,
			settings,
		};
		trigger.credentials = { ...endpoint.credentials, ...this.inbox.credentials };
		workflow.settings = { errorWorkflow: this.errorWorkflow, ...options.workflowSettings };
		options.edit?.(workflow);
		if (options.publish !== false) await endpoint.publish();
		return endpoint;
	}
}
