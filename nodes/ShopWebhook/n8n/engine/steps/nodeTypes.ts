// n8n asks the execution's workflow for a node's type each time it runs one. Giving that workflow
// types of its own puts us around each of its steps, and leaves all other executions as they are.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { ExecuteContext } from 'n8n-core';
import type { INodeType, INodeTypes, Workflow } from 'n8n-workflow';
import * as n8nWorkflow from 'n8n-workflow';

import type { StepOutput } from '../../../model/step';
import { isDeclarative, runDeclarative } from './declarative';

/** An agent can also answer with a request to run its tools. */
export type NodeResult = StepOutput | { actions: unknown } | null | undefined;
export type Execute = (context: ExecuteContext) => Promise<NodeResult>;
export type Around = (
	context: ExecuteContext,
	execute: Execute,
	type: INodeType,
) => Promise<NodeResult>;

type Method = (this: unknown, ...given: unknown[]) => Promise<NodeResult>;

// Newer nodes are classes that take their context as an argument. n8n 1 knows them by their class.
const takesContext = (type: INodeType): boolean =>
	n8nWorkflow.isNodeClassInstance?.(type) ?? type instanceof n8nWorkflow.Node;

function wrap(type: INodeType, around: Around): INodeType {
	const withThis = (method: Method): Method =>
		async function (...given) {
			return await around(
				this as ExecuteContext,
				async (context) => await method.call(context, ...given),
				type,
			);
		};
	const own: Record<string, unknown> = {};
	const execute = type.execute as Method | undefined;
	if (execute && takesContext(type)) {
		own.execute = async (context: ExecuteContext, ...given: unknown[]) =>
			await around(context, async (inner) => await execute.call(type, inner, ...given), type);
	} else if (execute) own.execute = withThis(execute);
	// A sub-workflow may start at a Manual Trigger, which hands its items on.
	else if (type.trigger)
		own.execute = withThis(async function () {
			return [(this as ExecuteContext).getInputData()];
		});
	else if (isDeclarative(type))
		own.execute = withThis(async function () {
			return await runDeclarative(this as ExecuteContext, type);
		});

	if (type.customOperations) {
		const mapValues = <From, To>(
			record: Record<string, From>,
			map: (value: From) => To,
		): Record<string, To> =>
			Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));
		own.customOperations = mapValues(type.customOperations, (operations) =>
			mapValues(operations, (method) => withThis(method as Method)),
		);
	}
	return Object.assign(Object.create(type) as INodeType, own);
}

export function standAround(workflow: Workflow, around: Around): void {
	const registry = workflow.nodeTypes;
	const wrapped = new Map<INodeType, INodeType>();
	workflow.nodeTypes = Object.assign(Object.create(registry) as INodeTypes, {
		getByNameAndVersion(...given: Parameters<INodeTypes['getByNameAndVersion']>) {
			const type = starts.exit(() => registry.getByNameAndVersion(...given));
			if (type && !wrapped.has(type)) wrapped.set(type, wrap(type, around));
			return wrapped.get(type) ?? type;
		},
	});
	registries.set(workflow.nodeTypes, registries.get(registry) ?? registry);
}

interface ExpectedStart {
	parentExecutionId: string;
	/** Gone once the sub-workflow has started. */
	adopt?(context: ExecuteContext): void;
}

const starts = new AsyncLocalStorage<ExpectedStart>();
/** From an execution's own types to the process's. */
const registries = new WeakMap<INodeTypes, INodeTypes>();
const watched = new WeakSet<INodeTypes>();

/** A sub-workflow takes its types from the process's registry, which therefore has to look out for it. */
function watch(registry: INodeTypes): void {
	if (watched.has(registry)) return;
	watched.add(registry);
	const find = registry.getByNameAndVersion.bind(registry);
	registry.getByNameAndVersion = (...given) => {
		const [type, expected] = [find(...given), starts.getStore()];
		if (!type || !expected?.adopt) return type;
		return wrap(type, async (context, execute) => {
			// An error workflow, or an execution that waited for a free slot, can start in here too.
			const parent = context.runExecutionData.parentExecution?.executionId;
			if (
				context.getMode() === 'integrated' &&
				(parent ?? expected.parentExecutionId) === expected.parentExecutionId
			) {
				const { adopt } = expected;
				expected.adopt = undefined;
				adopt?.(context);
			}
			return await execute(context);
		});
	};
}

/** Calls `adopt` as the first step of the sub-workflow begins, which `start` sets off. */
export async function expectSubWorkflow<T>(
	parent: ExecuteContext,
	adopt: (context: ExecuteContext) => void,
	start: () => Promise<T>,
): Promise<T> {
	const { nodeTypes } = parent.workflow;
	watch(registries.get(nodeTypes) ?? nodeTypes);
	const expected: ExpectedStart = { parentExecutionId: parent.getExecutionId(), adopt };
	return await starts.run(expected, start).finally(() => (expected.adopt = undefined));
}
