// The one file that knows n8n-core's lifecycle hooks and run data. Neither is part of the node
// API, so `Engine.of` checks for them, and docs/architecture.md lists what is relied on.
import type { ExecuteContext, ExecutionLifecycleHooks } from 'n8n-core';
import type {
	ExecutionError,
	IDataObject,
	IExecuteData,
	IExecuteFunctions,
	INodeExecutionData,
	IRun,
	IRunData,
	IRunExecutionData,
	ISourceData,
	ITaskData,
	ITaskStartedData,
} from 'n8n-workflow';

import { describeError } from '../../basics/failures';
import { quote } from '../../basics/text';
import type { Outline, Wire } from '../../model/outline';
import type { Report } from '../../policy/ending';
import { canRefeed, fit, reachable, type Position } from '../../policy/fit';
import type { Follower, RunEnd, StartingStep } from '../../worker/attempt/run';
import type { WorkflowSnapshot } from '../../worker/chores/snapshot';
import { forErrorWorkflow, toStepError } from './errors';
import { readRecord, waitsUntil } from './reports';
import { outlineOf, sideKinds, toSnapshot, toStepNode } from './workflow';

type Live = NonNullable<IRunExecutionData['executionData']>;
type Sources = Array<ISourceData | null>;

// Checkpoints

/** An entry of the stack. Its items are those of its sources, unless it has its own. */
interface Queued {
	name: string;
	sources: Sources;
	data?: IExecuteData['data'];
}

/** What a checkpoint holds. What is small or never changes is text, and so compared in one go. */
interface Saved {
	outline: string;
	/** JSON of `Queue`. */
	queue: string;
	/** The trigger's name and output. Its item is not kept: the inbox has the body. */
	trigger: string;
	output: number;
	runData: IRunData;
	contextData: Live['contextData'];
	customData?: Record<string, string>;
}

interface Queue {
	stack: Queued[];
	/** By node, then by run: the inputs that a node such as Merge has got so far. */
	waiting: Record<string, Record<string, { main: Sources }>>;
}

const itemsOf = (runData: IRunData, source: ISourceData | null): INodeExecutionData[] | null =>
	(source &&
		runData[source.previousNode]?.[source.previousNodeRun ?? 0]?.data?.main?.[
			source.previousNodeOutput ?? 0
		]) ??
	null;

const wiresInto = (to: string, sources: Sources): Wire[] =>
	sources.flatMap((source, input) =>
		source
			? [{ from: source.previousNode, output: source.previousNodeOutput ?? 0, to, input }]
			: [],
	);

const waitingEntries = ({ waiting }: Queue): Queued[] =>
	Object.entries(waiting).flatMap(([name, runs]) =>
		Object.values(runs).map(({ main }) => ({ name, sources: main })),
	);

function positionOf({ runData, contextData }: Saved, queue: Queue, outline: Outline): Position {
	const ran = Object.entries(runData)
		.filter(([, tasks]) => tasks.length > 0)
		.sort(([, [a]], [, [b]]) => a.executionIndex - b.executionIndex)
		.map(([name, tasks]) => ({
			name,
			times: tasks.length,
			fedBy: wiresInto(name, tasks[0].source)[0],
		}))
		// Sub-nodes have no wires, and are not run by themselves.
		.filter(({ name }) => outline.wires.some(({ to }) => to === name));
	const loops = outline.nodes
		.filter(({ name, type }) => type.endsWith('.splitInBatches') && contextData[`node:${name}`])
		.filter(({ name }) => contextData[`node:${name}`].done !== true);
	const pending = [...queue.stack, ...waitingEntries(queue)].filter(({ data }) => !data);
	return {
		ran,
		loops: loops.map(({ name }) => name),
		pending: pending.flatMap(({ name, sources }) => wiresInto(name, sources)),
	};
}

/** Run data names nodes in many places, but never inside an item's own data. */
function renameInPlace(value: unknown, rename: (name: string) => string): void {
	if (typeof value !== 'object' || value === null) return;
	const fields = value as Record<string, unknown>;
	for (const [key, field] of Object.entries(fields)) {
		if (key === 'previousNode' && typeof field === 'string') fields[key] = rename(field);
		else if (key !== 'json' && key !== 'binary') renameInPlace(field, rename);
	}
}

const renameKeys = <T>(
	record: Record<string, T>,
	rename: (name: string) => string,
): Record<string, T> =>
	Object.fromEntries(Object.entries(record).map(([name, value]) => [rename(name), value]));

class Misfit extends Error {
	constructor(readonly why: string) {
		super(`The event cannot go on from where it stopped: ${why}.`);
	}
}

/** A checkpoint in the names and wires of the workflow as it is now. */
function refit(
	saved: Saved,
	now: Outline,
	skipping: boolean,
): { queue: Queue; refresh: string[]; loops: string[] } {
	const queue = JSON.parse(saved.queue) as Queue;
	const then = JSON.parse(saved.outline) as Outline;
	const position = positionOf(saved, queue, then);
	const fitting = fit(then, position, now);
	if (!fitting.ok) throw new Misfit(fitting.why);
	const { names, pending, refresh } = fitting.plan;
	const rename = (name: string): string => names.get(name) ?? name;

	const rewire = (entry: Queued, alone: boolean): Queued[] => {
		const name = rename(entry.name);
		const ways = entry.data ? [] : pending.splice(0, wiresInto(name, entry.sources).length);
		if (ways.flat().every(({ to }) => to === name)) return [{ ...entry, name }];
		if (alone) return ways[0].map(({ to }) => ({ ...entry, name: to }));
		throw new Misfit(`the wires into ${quote(name)} were changed`);
	};
	queue.stack = queue.stack.flatMap((entry, index) =>
		rewire(entry, entry.sources.length === 1 && !(skipping && index === 0)),
	);
	for (const entry of waitingEntries(queue)) rewire(entry, false);
	queue.waiting = renameKeys(queue.waiting, rename);

	// A removed node's data stays for the items' lineage, unless another node has its name by now.
	const taken = new Set(names.values());
	for (const name of Object.keys(saved.runData))
		if (!names.has(name) && taken.has(name)) delete saved.runData[name];
	saved.runData = renameKeys(saved.runData, rename);
	saved.contextData = renameKeys(saved.contextData, (key) =>
		key.startsWith('node:') ? `node:${rename(key.slice('node:'.length))}` : key,
	);
	if ([...names].some(([old, name]) => old !== name))
		for (const part of [
			queue.stack,
			...[queue.waiting, saved.runData, saved.contextData].flatMap(Object.values),
		])
			renameInPlace(part, rename);
	return { queue, refresh, loops: position.loops.map(rename) };
}

// The run

export interface Resumption {
	/** What the last checkpoint's `state` gave. */
	saved?: unknown;
	/** The JSON for the output of the step that is to be skipped; '' for none. */
	skipWith: string | null;
}

/** Follows and steers the run of one execution. */
export class Engine {
	private readonly trigger: string;
	private outlined?: { outline: Outline; json: string };
	private output = 0;
	/** The step under way. A node that returns nothing gets no "after". */
	private open?: string;
	private failure?: ExecutionError;
	private misfit?: Misfit;
	private stop?: string;
	private skipWith: string | null = null;
	private restoring?: ReturnType<typeof refit> & { old: Map<string, ITaskData> };

	private constructor(
		private readonly context: ExecuteContext,
		private readonly hooks: ExecutionLifecycleHooks,
		private readonly live: Live,
		private readonly safeSteps: string[],
	) {
		this.trigger = context.getNode().name;
	}

	/** Nothing if this n8n does not have what is relied on. */
	static of(given: IExecuteFunctions, safeSteps: string[]): Engine | undefined {
		const context = given as unknown as ExecuteContext;
		const { additionalData, workflow, runExecutionData } = context as Partial<ExecuteContext>;
		const { hooks } = additionalData ?? {};
		const live = runExecutionData?.executionData;
		const names = [
			'nodeExecuteBefore',
			'nodeExecuteAfter',
			'nodeFetchedData',
			'workflowExecuteAfter',
		] as const;
		const usable =
			names.every((name) => Array.isArray(hooks?.handlers?.[name])) &&
			Array.isArray(live?.nodeExecutionStack) &&
			runExecutionData?.resultData?.runData &&
			workflow?.nodes &&
			workflow.connectionsBySourceNode;
		return usable && hooks && live ? new Engine(context, hooks, live, safeSteps) : undefined;
	}

	/** As `snapshotOf`, from the outline that the checkpoints need anyway. */
	sight(): WorkflowSnapshot {
		return toSnapshot(this.context, this.outline.outline);
	}

	/** A retry starts with its old run's data, but only the inbox says what has been done. */
	forgetOldRun(): void {
		for (const name of Object.keys(this.runData)) delete this.runData[name];
		Object.assign(this.live, { contextData: {}, metadata: {} });
		this.setQueue({ stack: [], waiting: {} });
		delete this.result.error;
		delete this.result.pinData;
		// Retry can take the draft, whose settings were never checked. A refusal must end the run.
		Object.assign(this.context.node, { onError: 'stopWorkflow', continueOnFail: false });
	}

	/**
	 * Tells `follower` of each step from here on, after going back to where the event stopped.
	 * `onRetry` and `afterWait` are what the trigger is run with on those two occasions.
	 */
	follow(
		follower: Follower,
		from: Resumption,
		inputs: { onRetry: IDataObject; afterWait: IDataObject },
	): void {
		const { hooks, live } = this;
		const gate = this.triggerEntry(inputs.onRetry, 0);
		const closeGate = (): unknown =>
			live.nodeExecutionStack[0] === gate || live.nodeExecutionStack.unshift(gate);
		this.skipWith = from.skipWith;

		hooks.addHandler('nodeFetchedData', () => follower.called());
		hooks.addHandler(
			'nodeExecuteBefore',
			async (name, started) => await this.before(follower, name, started),
		);
		// Ours go around n8n's own handlers, so that whatever those save starts at the trigger.
		hooks.handlers.nodeExecuteAfter.unshift(async (name, task) => {
			if (this.sideKindsOf(name).length > 0) return;
			if (name === this.trigger) await this.restore(task, from.saved as Saved | undefined);
			else await this.after(follower, name, task);
			closeGate();
		});
		hooks.addHandler('nodeExecuteAfter', (name) => {
			if (this.sideKindsOf(name).length === 0 && live.nodeExecutionStack[0] === gate)
				live.nodeExecutionStack.shift();
		});
		hooks.handlers.workflowExecuteAfter.unshift(async (run) => {
			const end = this.endOf(run);
			if (end.kind === 'waiting') live.nodeExecutionStack.push(this.triggerEntry(inputs.afterWait));
			else if (end.kind !== 'succeeded') closeGate();
			this.markError(await follower.ended(end));
		});
	}

	/** The trigger was run from the bottom of the stack after a long Wait. A Merge may still follow. */
	rejoin(input: IDataObject, ended: (report: Report) => Promise<void>): void {
		const { lastNodeExecuted } = this.result;
		this.hooks.handlers.nodeExecuteAfter.unshift((name) => {
			if (name !== this.trigger) return;
			this.runData[name].pop();
			this.result.lastNodeExecuted = lastNodeExecuted;
		});
		this.hooks.handlers.workflowExecuteAfter.unshift(async (run) => {
			const done = run.status === 'success';
			if (!done) this.live.nodeExecutionStack.push(this.triggerEntry(input));
			const stopped = run.status === 'canceled' && readRecord(undefined);
			await ended(done ? { kind: 'succeeded' } : stopped || readRecord(run.data));
		});
	}

	private get result(): IRunExecutionData['resultData'] {
		return this.context.runExecutionData.resultData;
	}

	private get runData(): IRunData {
		return this.result.runData;
	}

	private get outline(): { outline: Outline; json: string } {
		if (this.outlined) return this.outlined;
		const outline = outlineOf(this.context.workflow, this.safeSteps);
		return (this.outlined = { outline, json: JSON.stringify(outline) });
	}

	private sideKindsOf(name: string): string[] {
		return sideKinds(this.context.workflow.connectionsBySourceNode[name]);
	}

	private triggerEntry(json: IDataObject, runIndex?: number): IExecuteData {
		return { node: this.context.getNode(), data: { main: [[{ json }]] }, source: null, runIndex };
	}

	private async before(
		follower: Follower,
		name: string,
		{ source }: ITaskStartedData,
	): Promise<void> {
		// A sub-node is part of the step that uses it.
		const sides = this.sideKindsOf(name);
		if (sides.includes('ai_tool')) follower.called();
		if (sides.length > 0) return;
		const state = (): Saved => this.state({ name, sources: source });
		if (this.open) await follower.finished(false, state);

		const { workflow } = this.context;
		const node = workflow.nodes[name];
		const count = source.reduce((sum, from) => sum + (itemsOf(this.runData, from)?.length ?? 0), 0);
		const role = this.restoring ? 'refresh' : this.skipWith === null ? 'normal' : 'skip';
		const tries = Math.min(5, Math.max(2, node.maxTries || 3));
		const step: StartingStep = {
			node: toStepNode(workflow, node),
			items: node.executeOnce ? 1 : count,
			role,
			retryPausesMs: node.retryOnFail
				? (tries - 1) * Math.min(5000, node.waitBetweenTries || 1000)
				: undefined,
		};
		const answer = await follower.starting(step, state);
		this.open = name;
		// A pinned node is not run.
		if (answer !== 'go') {
			this.stop = answer.stop;
			this.result.pinData = { [name]: [] };
		} else if (role === 'skip') {
			const given = this.skipWith ? [JSON.parse(this.skipWith) as IDataObject].flat() : undefined;
			const jsons = given ?? Array.from({ length: step.items }, () => ({}));
			const paired = (json: IDataObject, at: number): INodeExecutionData => ({
				json,
				pairedItem: { item: Math.min(at, count - 1) },
			});
			this.result.pinData = { [name]: jsons.map(paired) };
			this.skipWith = null;
		}
	}

	private async after(follower: Follower, name: string, task: ITaskData): Promise<void> {
		this.open = undefined;
		delete this.result.pinData;
		if (this.stop) return this.stopBefore(name, this.stop);
		if (task.error && !task.data) this.failure = task.error;
		if (this.failure || task.executionStatus === 'waiting') return;

		const { onError } = this.context.workflow.nodes[name];
		const erred =
			!!task.error || (onError === 'continueErrorOutput' && !!task.data?.main.at(-1)?.length);
		if (this.restoring) {
			this.keepRefreshed(name, erred);
			this.refreshNext();
		}
		const { nodeExecutionStack, waitingExecution } = this.live;
		const more = nodeExecutionStack.length + Object.keys(waitingExecution).length > 0;
		await follower.finished(erred, more ? () => this.state() : undefined);
	}

	private stopBefore(name: string, message: string): void {
		this.setQueue({ stack: [], waiting: {} });
		const old = this.restoring?.old.get(name);
		this.runData[name].splice(-1, 1, ...(old ? [old] : []));
		if (this.runData[name].length === 0) delete this.runData[name];
		this.restoring = undefined;
		this.result.lastNodeExecuted = this.trigger;
		this.result.metadata = { ...this.result.metadata, stoppedBefore: name };
		this.hint(message, 'warning');
	}

	private hint(message: string, type: 'info' | 'warning'): void {
		const escaped = message.replace(/[<&]/g, (char) => `&#${char.charCodeAt(0)};`);
		(this.runData[this.trigger][0].hints ??= []).push({
			message: escaped,
			type,
			location: 'outputPane',
		});
	}

	private endOf(run: IRun): RunEnd {
		if (this.misfit) return { kind: 'misfit', why: this.misfit.why };
		if (this.failure) return { kind: 'failed', error: toStepError(this.failure) };
		if (run.status === 'canceled') {
			// n8n's timer may fire a moment before its own deadline.
			const deadline = this.context.additionalData.executionTimeoutTimestamp ?? Infinity;
			return { kind: Date.now() >= deadline - 500 ? 'timedOut' : 'stopped' };
		}
		const { error } = this.result;
		if (error) return { kind: 'failed', error: toStepError(error) };
		if (this.restoring)
			return { kind: 'misfit', why: `the step ${quote(this.open)} no longer gives any output` };
		return run.status === 'waiting'
			? { kind: 'waiting', until: waitsUntil(run.data) }
			: { kind: 'succeeded' };
	}

	private markError(handled: boolean): void {
		if (this.result.error) this.result.error = forErrorWorkflow(this.result.error, handled);
	}

	/** `starting` has left the stack already. */
	private state(starting?: Queued): Saved {
		const stack = this.live.nodeExecutionStack.map(({ node, source, data }): Queued => {
			const sources = source?.main ?? [];
			const derived = data.main.every(
				(items, input) => !items?.length || items === itemsOf(this.runData, sources[input] ?? null),
			);
			return { name: node.name, sources, data: derived ? undefined : data };
		});
		const queue = {
			stack: starting ? [starting, ...stack] : stack,
			waiting: this.live.waitingExecutionSource ?? {},
		};
		return {
			outline: this.outline.json,
			queue: JSON.stringify(queue),
			trigger: this.trigger,
			output: this.output,
			runData: { ...this.runData, [this.trigger]: [] },
			contextData: this.live.contextData,
			customData: this.result.metadata,
		};
	}

	private setQueue({ stack, waiting }: Queue, runIndex?: number): void {
		const { live, runData } = this;
		const entries = stack.map(({ name, sources, data }) => ({
			node: this.context.workflow.nodes[name],
			data: data ?? { main: sources.map((source) => itemsOf(runData, source) ?? []) },
			source: { main: sources },
			runIndex,
		}));
		live.nodeExecutionStack.splice(0, Infinity, ...entries);
		live.waitingExecutionSource = waiting;
		live.waitingExecution = {};
		for (const [name, runs] of Object.entries(waiting)) {
			const filled = Object.entries(runs).map(([run, { main }]) => [
				run,
				{ main: main.map((source) => itemsOf(runData, source)) },
			]);
			live.waitingExecution[name] = Object.fromEntries(filled);
		}
	}

	private async restore(task: ITaskData, saved: Saved | undefined): Promise<void> {
		const outputs = task.data?.main ?? [];
		this.output = outputs.findIndex((items) => items?.length);
		if (!saved) {
			// After a crash, n8n's Retry counts the trigger's run as a second one.
			const waiting = Object.values(this.live.waitingExecutionSource ?? {}).flatMap(Object.values);
			const inputs = [...this.live.nodeExecutionStack.map(({ source }) => source), ...waiting];
			for (const source of inputs.flatMap((input): Sources => input?.main ?? []))
				if (source) source.previousNodeRun = 0;
			return;
		}
		await this.orMisfit(async () => {
			delete saved.runData[saved.trigger];
			const refitted = refit(saved, this.outline.outline, this.skipWith !== null);
			// Outputs may have moved since.
			outputs[saved.output] = outputs[this.output];
			this.output = saved.output;
			Object.assign(this.runData, saved.runData);
			this.live.contextData = saved.contextData;
			this.result.metadata = { ...saved.customData, ...this.result.metadata };
			const indexes = Object.values(saved.runData).map(
				(tasks) => tasks.at(-1)?.executionIndex ?? 0,
			);
			this.context.additionalData.currentNodeExecutionIndex =
				Math.max(task.executionIndex, ...indexes) + 1;
			await this.checkFiles(refitted.queue, refitted.refresh);
			this.hint(
				'This execution goes on where an earlier one stopped. The steps up to there are shown, but were not run again.',
				'info',
			);
			this.restoring = { ...refitted, old: new Map() };
		});
		this.refreshNext();
	}

	private async orMisfit(work: () => Promise<void>): Promise<void> {
		await work().catch((error: unknown) => {
			throw (this.misfit =
				error instanceof Misfit
					? error
					: new Misfit(`its checkpoint cannot be read (${describeError(error)})`));
		});
	}

	/** Files belong to the execution that made them, and n8n may have deleted that. */
	private async checkFiles(queue: Queue, refresh: string[]): Promise<void> {
		const entries = [...queue.stack, ...waitingEntries(queue)];
		const ahead = [
			...reachable(
				this.outline.outline.wires,
				entries.map(({ name }) => name),
			),
		];
		const parameters = ahead.map((name) =>
			JSON.stringify(this.context.workflow.nodes[name]?.parameters ?? {}),
		);
		const named = Object.keys(this.runData).filter(
			(name) =>
				!refresh.includes(name) &&
				parameters.some((text) => text.includes(name) && /binary/i.test(text)),
		);
		const sources = entries
			.flatMap((entry) => entry.sources)
			.filter((source) => !refresh.includes(source?.previousNode ?? ''));
		const items = [
			...sources.flatMap((source) => itemsOf(this.runData, source) ?? []),
			...named.flatMap((name) => this.runData[name].at(-1)?.data?.main?.flat() ?? []),
			...Object.values(this.live.contextData).flatMap((memory) =>
				Array.isArray(memory.items) ? (memory.items as INodeExecutionData[]) : [],
			),
		];
		const files = items.flatMap((item) => Object.values(item?.binary ?? {}));
		for (const id of new Set(files.map((file) => file.id))) {
			if (id && !(await this.context.helpers.getBinaryMetadata(id).catch(() => undefined)))
				throw new Misfit(
					'binary data that it needs is gone, because n8n has deleted the execution that made it',
				);
		}
	}

	/** Runs the next earlier step alone, in place; after the last, puts the restored stack back. */
	private refreshNext(): void {
		const { restoring } = this;
		if (!restoring) return;
		const name = restoring.refresh.shift();
		if (name === undefined) {
			for (const loop of restoring.loops) this.refeed(loop, restoring.old);
			this.restoring = undefined;
			return this.setQueue(restoring.queue);
		}
		const [task] = this.runData[name];
		if (!task.source.some((source) => itemsOf(this.runData, source)?.length))
			return this.refreshNext();
		restoring.old.set(name, { ...task });
		this.setQueue({ stack: [{ name, sources: task.source }], waiting: {} }, 0);
	}

	/** The run has taken its branch, so an output that had items must not lose them all. */
	private keepRefreshed(name: string, erred: boolean): void {
		const old = this.restoring?.old.get(name) as ITaskData;
		const [task] = this.runData[name];
		const emptied = old.data?.main.some(
			(items, output) => items?.length && !task.data?.main[output]?.length,
		);
		this.runData[name][0] =
			erred || emptied ? old : { ...task, executionIndex: old.executionIndex };
	}

	/** Gives a loop the refreshed items that it has not got to yet. */
	private refeed(loop: string, refreshed: Map<string, ITaskData>): void {
		const [source] = this.runData[loop][0].source;
		const before = source && refreshed.get(source.previousNode);
		if (!before) return;
		const memory = this.live.contextData[`node:${loop}`];
		const old = itemsOf({ [source.previousNode]: [before] }, source) ?? [];
		const fresh = itemsOf(this.runData, source) ?? [];
		const handed = old.length - (memory.items as unknown[]).length;
		const asText = (items: INodeExecutionData[]): string[] =>
			items.map(({ json }) => JSON.stringify(json));
		if (!canRefeed(asText(old), asText(fresh), handed))
			throw (this.misfit = new Misfit(
				`the items for ${quote(loop)} have changed in number or order, so it is not clear which are done`,
			));
		memory.items = fresh
			.map((item, index) => ({ ...item, pairedItem: { item: index } }))
			.slice(handed);
		const batch = this.runData[loop].at(-1)?.data?.main.find((items) => items?.length) ?? [];
		batch.forEach((item, index) => (item.json = fresh[handed - batch.length + index].json));
	}
}
