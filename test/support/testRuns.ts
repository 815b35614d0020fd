// The requests that n8n's editor makes for its buttons.
import { until } from '../../harness/wait';

/**
 * Presses Execute workflow, or with `step` that node's Execute step. `after` is the run whose data
 * the editor still shows, and `meanwhile` is done while it listens.
 */
export async function testRun(shop, { step, after, pinData = {}, meanwhile } = {}) {
	const { n8n } = shop.site;
	const saved = await n8n.save(shop.workflow, shop.id || undefined);
	shop.id = saved.id;
	const route = `/workflows/${shop.id}`;
	const workflowData = await n8n.rest('PATCH', route, { pinData, versionId: saved.versionId });
	const known = (await shop.executions()).map(({ id }) => id);
	const destinationNode = step && { nodeName: step, mode: 'inclusive' };
	const start = after
		? { runData: after.runData, dirtyNodeNames: [step] }
		: !step && { triggerToStartFrom: { name: shop.trigger.name } };
	await n8n.rest('POST', `${route}/run`, { workflowData, destinationNode, ...start });
	await meanwhile?.();
	const isNew = ({ id, mode, stoppedAt }) => mode === 'manual' && stoppedAt && !known.includes(id);
	const { id } = await until(async () => (await shop.executions()).find(isNew), 60_000);
	return await resultOf(n8n, id);
}

export async function resultOf(n8n, id) {
	const { status, data } = await n8n.execution(id);
	const { runData, error } = data.resultData;
	const hintsOf = (name) => (runData[name].at(-1).hints ?? []).map(({ message }) => message);
	return {
		id,
		status,
		runData,
		error: error?.message,
		hintsOf,
		hintOf: (name) => hintsOf(name).join(' '),
		outputsOf: (name) => runData[name].at(-1).data.main.map((items) => items[0]?.json),
	};
}
