import { PackageDirectoryLoader, TriggerContext, ExecuteContext } from 'n8n-core';
import { createRunExecutionData, Workflow } from 'n8n-workflow';

/** The built package behind n8n-core's own loader and contexts. */
export async function loadPackage(folder) {
	const loader = new PackageDirectoryLoader(folder);
	await loader.loadAll();
	const getByNameAndVersion = (type) => loader.getNode(type.split('.')[1]).type;

	function place(node) {
		const nodeTypes = { getByNameAndVersion };
		const workflow = new Workflow({
			id: 'w1',
			nodes: [node],
			connections: {},
			active: true,
			nodeTypes,
		});
		const placed = workflow.getNode(node.name);
		const type = getByNameAndVersion(node.type);
		const additionalData = {
			executionId: '1',
			instanceBaseUrl: 'http://n8n.example',
			webhookWaitingBaseUrl: 'http://n8n.example',
			formWaitingBaseUrl: 'http://n8n.example',
		};
		return {
			workflow,
			node: placed,
			description: type.description,
			trigger: () =>
				type.trigger.call(
					new TriggerContext(
						workflow,
						placed,
						additionalData,
						'trigger',
						'activate',
						undefined,
						undefined,
						() => {},
					),
				),
			async execute(mode, json) {
				const items = [{ json }];
				const data = { main: [items] };
				const executeData = { node: placed, data, source: null };
				const context = new ExecuteContext(
					workflow,
					placed,
					additionalData,
					mode,
					createRunExecutionData(),
					0,
					items,
					data,
					executeData,
					[],
				);
				return { outputs: await type.execute.call(context), hints: context.hints };
			},
		};
	}
	return { loader, place };
}
