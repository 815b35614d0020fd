import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import type { Endpoint } from './endpoint';
import { connect } from './shops';
import type { StandIn } from './shops/standIn';
import type { EndpointOptions, Site } from './site';
import { LOOK_UP, loop, nodeOf, wire, type Credentials, type Workflow } from './workflows';

/** An example as a user sets it up: its made-up hosts replaced, and credentials chosen by node name. */
export function example(
	name: string,
	serverUrl: string,
	credentials: Record<string, Credentials> = {},
): Workflow {
	const text = readFileSync(join(__dirname, '../examples', `${name}.json`), 'utf8');
	const workflow: Workflow = JSON.parse(
		text.replace(/https:\/\/(erp|chat|shop)\.example/g, serverUrl),
	);
	for (const node of workflow.nodes) node.credentials = credentials[node.name];
	return workflow;
}

/** Sets fields of the step Settings. */
export function fillIn(flow: Workflow, values: Record<string, string>): void {
	const { assignments } = nodeOf(flow, 'Settings').parameters.assignments as {
		assignments: Array<{ name: string; value: string }>;
	};
	for (const field of assignments) field.value = values[field.name] ?? field.value;
}

/** Publishes an example with a connection to this shop. `edit` sees it as it will be published. */
export async function publishExample(
	site: Site,
	shop: Pick<StandIn, 'sender' | 'credential'>,
	path: string,
	{ nodes: [trigger, ...steps], connections }: Workflow,
	options: EndpointOptions = {},
): Promise<Endpoint> {
	const { settings, ...parameters } = trigger.parameters;
	return await connect(site, shop, path, {
		...options,
		node: { name: trigger.name, position: trigger.position },
		parameters: { ...parameters, path, ...options.parameters },
		settings: { ...(settings as object), ...options.settings },
		edit(flow) {
			Object.assign(flow, { nodes: [flow.nodes[0], ...steps], connections });
			options.edit?.(flow);
		},
	});
}

/** Takes the look-ups out of order-to-erp, so that its doubts are left to a person. */
export function withoutLookUps(flow: Workflow): Workflow {
	const lookUps = flow.nodes.filter(({ type }) => type === LOOK_UP).map(({ name }) => name);
	const gone = lookUps.flatMap((name) => [name, flow.connections[name].main[0][0].node]);
	flow.nodes = flow.nodes.filter(({ name }) => !gone.includes(name));
	for (const name of lookUps) delete flow.connections[name];
	for (const wires of Object.values(flow.connections))
		wires.main = wires.main.map((output) => output.filter(({ node }) => !gone.includes(node)));
	return flow;
}

/** Changes order-to-erp so that it posts its lines in a Loop Over Items, one step for each line. */
export function withLoop(flow: Workflow): Workflow {
	const at = flow.nodes.findIndex(({ name }) => name === 'Post Line');
	flow.nodes.splice(at, 0, loop('Loop Over Lines'));
	for (const name of ['Split Lines', 'Post Line']) delete flow.connections[name];
	return wire(
		flow,
		'Split Lines > Loop Over Lines > Notify',
		'Loop Over Lines:1 > Post Line > Loop Over Lines',
	);
}
