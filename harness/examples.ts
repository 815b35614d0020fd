import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import type { Credentials, Workflow } from './workflows';

/** An example as a user sets it up: its made-up hosts replaced, and credentials chosen by node name. */
export function example(
	name: string,
	serverUrl: string,
	credentials: Record<string, Credentials> = {},
): Workflow {
	const text = readFileSync(join(__dirname, '../examples', `${name}.json`), 'utf8');
	const workflow: Workflow = JSON.parse(text.replace(/https:\/\/(erp|chat)\.example/g, serverUrl));
	for (const node of workflow.nodes) node.credentials = credentials[node.name];
	return workflow;
}
