// Runs the real trigger and its engine on n8n-core, with a real inbox and an ERP on loopback.
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { ExecutionLifecycleHooks, WorkflowExecute } from 'n8n-core';
import { createRunExecutionData, Workflow } from 'n8n-workflow';

import { node, wire } from '../../harness/workflows';
import { DAY_MS } from '../../nodes/ShopWebhook/basics/time';
import { builtInFile } from '../../nodes/ShopWebhook/inbox/drivers/builtIn';
import { readReport } from '../../nodes/ShopWebhook/n8n/engine/reports';
import { shared } from '../../nodes/ShopWebhook/n8n/shared';
import { executeTrigger } from '../../nodes/ShopWebhook/n8n/execute';
import { explain } from '../../nodes/ShopWebhook/messages/explain';
import { ShopWebhookLookUp } from '../../nodes/ShopWebhook/ShopWebhookLookUp.node';
import { CORE_NODES } from './coreNodes';
import { driver, settings } from './inbox';

// n8n-core logs each failed step.
process.env.N8N_LOG_LEVEL = 'silent';

const TRIGGER = {
	description: {
		version: 1,
		inputs: [],
		outputs: ['main'],
		properties: [{ name: 'settings', type: 'json', default: {} }],
	},
	execute() {
		return executeTrigger(this);
	},
};
const TYPES = { ...CORE_NODES, shopWebhookLookUp: new ShopWebhookLookUp() };
const nodeTypes = { getByNameAndVersion: (type) => TYPES[type.split('.')[1]] ?? TRIGGER };

export const script = (name, jsCode) => node(name, 'code', 1, { jsCode });
export const branch = (name, condition) =>
	node(name, 'if', 1, { condition: `={{ ${condition} }}` });
export const loop = (name) => node(name, 'splitInBatches', 1);

/** One event at a time. `answer` decides on each request; without a word from it, a POST is booked. */
export class CoreSite {
	url = '';
	private now = Date.now();
	private readonly server = http.createServer(async (request, response) => {
		const body = JSON.parse((await text(request)) || '{}');
		const { method, url: path, headers } = request;
		const answer = (await this.answer({ method, path, body, headers })) ?? {
			books: method === 'POST',
		};
		if (answer.books) this.booked.push({ path, ...body });
		if (answer.hangsUp) return void request.socket.destroy();
		response.writeHead(answer.status ?? 200, {
			'content-type': 'application/json',
			...answer.headers,
		});
		response.end(JSON.stringify(answer.reply ?? { id: 1000 + this.booked.length }));
	});

	async listen() {
		await once(this.server.listen(0, '127.0.0.1'), 'listening');
		this.url = `http://127.0.0.1:${this.server.address().port}`;
	}

	close() {
		this.server.close().closeAllConnections();
	}

	async begin(db) {
		this.inbox = driver(db);
		shared.inboxes.set(builtInFile(), this.inbox.real);
		this.booked = [];
		this.answer = () => undefined;
		await this.inbox.bind();
		await this.receive('B-1001');
	}

	/** The event that the other methods are about from now on. */
	async receive(number, given = { number, lines: ['sku-a', 'sku-b', 'sku-c', 'sku-d'] }) {
		const body = Buffer.from(JSON.stringify(given));
		this.key = number;
		await this.inbox.put(number, { body, orderNumber: number, receivedAt: Date.now() });
	}

	post = (name, path, body, more = {}) =>
		node(
			name,
			'httpRequest',
			1,
			{ method: 'POST', url: this.url + path, body: `={{ ${body} }}` },
			more,
		);
	get = (name, path, more = {}) =>
		node(name, 'httpRequest', 1, { method: 'GET', url: this.url + path }, more);
	bookedAt = (path) => this.booked.filter((booking) => booking.path === path);

	/** Without `wires`, the nodes form one chain. */
	publish(nodes, wires = [['T', ...nodes.map(({ name }) => name)].join(' > ')], options = {}) {
		const trigger = { ...node('T', 'shop.trigger', 1, { settings: options }), id: 'n1' };
		this.flow = wire({ nodes: [trigger, ...nodes], connections: {} }, ...wires);
	}

	/** Lets the lease run out, as when the process dies. What the execution does next is not recorded. */
	async crash() {
		for (let round = 0; round < 2; round++)
			await this.inbox.take((this.now += DAY_MS / 24), { concurrency: 0 });
	}

	/** Runs the next attempt, however long the event would have had to wait for it. */
	async attempt({ withoutHooks = false } = {}) {
		for (const lease of await this.inbox.take((this.now += DAY_MS / 24))) {
			const workflow = new Workflow({
				...structuredClone(this.flow),
				id: 'w1',
				active: true,
				nodeTypes,
				settings: { executionOrder: 'v1' },
			});
			const offer = { eventId: lease.eventId, leaseId: lease.leaseId, emitId: 'e' };
			const nodeExecutionStack = [
				{ node: workflow.nodes.T, data: { main: [[{ json: offer }]] }, source: null },
			];
			const hooks = new ExecutionLifecycleHooks('trigger', String(this.now), {});
			const urls = {
				instanceBaseUrl: 'http://n8n.example',
				webhookWaitingBaseUrl: 'http://n8n.example',
				formWaitingBaseUrl: 'http://n8n.example',
			};
			const additionalData = {
				...urls,
				executionId: String(this.now),
				currentNodeExecutionIndex: 0,
				hooks: withoutHooks ? { runHook() {} } : hooks,
			};
			const data = createRunExecutionData({ executionData: { nodeExecutionStack } });
			this.run = await new WorkflowExecute(additionalData, 'trigger', data).processRunExecutionData(
				workflow,
			);
			const report = readReport({ status: 'fulfilled', value: this.run });
			await this.inbox.real.settleReported({ ...offer, report }, settings, Date.now());
		}
		const { event, calls } = await this.inbox.get(this.key);
		return { ...event, calls, summary: explain(event) };
	}

	/** Gives every open event a few attempts. */
	async drain() {
		for (let round = 0; round < 3; round++) await this.attempt();
	}

	resume = (more) => this.inbox.repair(this.key, 'resume', more, Date.now());
}
