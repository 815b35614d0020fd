import { randomUUID } from 'node:crypto';

export type Parameters = Record<string, unknown>;
export type Credentials = Record<string, { id: string; name: string }>;

export interface Node extends Record<string, unknown> {
	id: string;
	name: string;
	type: string;
	parameters: Parameters;
	credentials?: Credentials;
}

type Link = { node: string; type: string; index: number };

export interface Workflow {
	name: string;
	nodes: Node[];
	connections: Record<string, Record<string, Link[][]>>;
	settings: Parameters;
}

export function node(
	name: string,
	type: string,
	typeVersion: number,
	parameters: Parameters = {},
	more = {},
): Node {
	const fullType = type.includes('.') ? type : `n8n-nodes-base.${type}`;
	return {
		id: randomUUID(),
		name,
		type: fullType,
		typeVersion,
		position: [0, 0],
		parameters,
		...more,
	};
}

const withUrl = (): { webhookId: string } => ({ webhookId: randomUUID() });

export const trigger = (parameters: Parameters, credentials?: Credentials): Node =>
	node('Trigger', 'n8n-nodes-shop-webhook.shopWebhookTrigger', 1, parameters, {
		...withUrl(),
		credentials,
	});

export const action = (
	name: string,
	parameters: Parameters,
	credentials: Credentials,
	more = {},
): Node =>
	node(name, 'n8n-nodes-shop-webhook.shopWebhook', 1, parameters, { credentials, ...more });

export const webhook = (parameters: Parameters): Node =>
	node('Webhook', 'webhook', 2, { httpMethod: 'POST', ...parameters }, withUrl());

export const post = (name: string, url: string, json = '$json'): Node =>
	node(name, 'httpRequest', 4.2, {
		method: 'POST',
		url,
		sendBody: true,
		specifyBody: 'json',
		jsonBody: `={{ JSON.stringify(${json}) }}`,
	});

export const get = (name: string, url: string, options = {}): Node =>
	node(name, 'httpRequest', 4.2, { url, options });

export const code = (name: string, jsCode: string): Node => node(name, 'code', 2, { jsCode });

export const LOOK_UP = 'n8n-nodes-shop-webhook.shopWebhookLookUp';

export const lookUp = (name: string, afterSeconds?: number): Node =>
	node(name, LOOK_UP, 1, { afterSeconds }, { position: [0, 200] });

/** Output 0 is "done", and output 1 the loop's body. */
export const loop = (name: string, options = {}): Node =>
	node(name, 'splitInBatches', 3, { options });

/** Output 0 takes the items for which the expression holds. */
export function when(name: string, expression: string): Node {
	const operator = { type: 'boolean', operation: 'true', singleValue: true };
	const conditions = [{ leftValue: `={{ ${expression} }}`, rightValue: '', operator }];
	return node(name, 'if', 2.2, {
		conditions: { options: { version: 2 }, combinator: 'and', conditions },
	});
}

/** Adds wires, each written as a chain such as `If:1 > Create > Merge:1`. */
export function wire(flow: Workflow, ...chains: string[]): Workflow {
	for (const chain of chains) {
		const ends = chain.split(' > ').map((end) => end.split(':'));
		for (const [at, [to, port]] of ends.slice(1).entries()) {
			const [from, output] = ends[at];
			// A number belongs to the output, except at the end of a chain.
			const index = at === ends.length - 2 ? Number(port ?? 0) : 0;
			const outputs = ((flow.connections[from] ??= {}).main ??= []);
			while (outputs.length <= Number(output ?? 0)) outputs.push([]);
			outputs[Number(output ?? 0)].push({ node: to, type: 'main', index });
		}
	}
	return flow;
}

/** `branches[n]` is the chain of nodes on output n of `first`. */
export function workflow(
	name: string,
	first: Node,
	branches: Node[][],
	settings: Parameters = {},
): Workflow {
	const flow = { name, nodes: [first, ...branches.flat()], connections: {}, settings };
	const chains = branches.map((chain, output) => [
		`${first.name}:${output}`,
		...chain.map((step) => step.name),
	]);
	return wire(flow, ...chains.map((names) => names.join(' > ')));
}

export function nodeOf(flow: Workflow, name: string): Node {
	const found = flow.nodes.find((candidate) => candidate.name === name);
	if (!found) throw new Error(`The workflow has no node "${name}"`);
	return found;
}

/** As the editor does it: in the node, its wires, and the expressions that name it. */
export function rename(flow: Workflow, from: string, to: string): void {
	const swap = <T>(part: T): T =>
		JSON.parse(
			JSON.stringify(part)
				.replaceAll(`"${from}"`, `"${to}"`)
				.replaceAll(`$('${from}')`, `$('${to}')`),
		);
	for (const step of flow.nodes) Object.assign(step, swap(step));
	flow.connections = swap(flow.connections);
}
