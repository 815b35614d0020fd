// Runs the branches of a workflow's look-ups, apart from its steps and their journal.
import type { ExecuteContext } from 'n8n-core';
import type { INodeType, ISourceData, ITaskData, Workflow } from 'n8n-workflow';

import { once } from '../../../basics/maps';
import type { CallRecord } from '../../../model/call';
import { failureOf, lookUpOf } from '../../../model/outcome';
import type { Item, StepOutput } from '../../../model/step';
import { answerContent, idPathIn, wasEntered } from '../../../policy/calls/answers';
import { isInDoubt } from '../../../policy/calls/records';
import { linksOf } from '../../../policy/calls/stepOutput';
import { ALL_FIELDS, ITS_ID } from '../../../policy/steps/fieldsRead';
import { CODE } from '../../../policy/steps';
import { valueAt, type Json } from '../../../verify/body';
import { LookUpRun } from '../../../worker/attempt/lookUps/lookUpRun';
import type { LookUp, LookUpHost, AskedLookUp } from '../../../worker/attempt/lookUps';
import type { Run } from '../../../worker/attempt/run';
import type { Step } from '../../../worker/attempt/step';
import {
	branchNodes,
	DEFAULT_AFTER_SECONDS,
	isLookUp,
	hashOfBranch,
	readsAnswer,
	wiredTo,
} from './wiring';
import type { Execute, NodeResult } from '../steps/nodeTypes';
import { outputOf, taskAt } from '../steps/outputs';
import { fieldsReadIn } from '../snapshot';

/** Follows the steps of one pass through a branch. */
interface BranchSteps {
	around(context: ExecuteContext, execute: Execute, type: INodeType): Promise<NodeResult>;
	after(name: string, task: ITaskData): Promise<void>;
	latest(name: string): Step | undefined;
}

/** The workflow that the branches hang on. */
interface MainLine {
	run: Run;
	/** Nothing where none may be asked. */
	lookUps?: LookUpHost;
	/** In a test run, a branch always runs and shows its errors, since somebody is building it. */
	isTest: boolean;
	idOf(name: string): string;
	stepAt(source?: ISourceData | null): Step | undefined;
	followBranch(run: Run, lookUp: ExecuteContext): BranchSteps;
}

interface OpenBranch {
	lookUpRun: LookUpRun;
	steps: BranchSteps;
}

/** For one of a Look-Up's input items: the item that the step before it made its call for. */
export function itemBehind(context: ExecuteContext, index: number): Item {
	const source = taskAt(context, context.getExecuteData().source?.main[0])?.source[0];
	const inputs = outputOf(taskAt(context, source))[source?.previousNodeOutput ?? 0] ?? [];
	const own = context.getInputData()[index];
	const { json, binary } = inputs[inputOf(context, index)] ?? own;
	return { json, binary, pairedItem: { item: index } };
}

/** n8n links a node's input items to their own places, so the link has to come from the step's output. */
function inputOf(context: ExecuteContext, index: number): number {
	const source = context.getExecuteData().source?.main[0];
	const item = outputOf(taskAt(context, source))[source?.previousNodeOutput ?? 0]?.[index];
	return (item && linksOf(item)[0]?.item) ?? 0;
}

/** Nothing where the call cannot be tied to one item. */
const itemOfCall = ({ item, itemCount }: CallRecord): number | undefined =>
	item ?? (itemCount === 1 ? 0 : undefined);

export class LookUpBranches {
	private readonly nodes: Set<string>;
	/** By node: the pass that its items belong to. */
	private readonly open = new Map<string, OpenBranch | undefined>();
	private readonly known = new Map<string, LookUp>();
	private fieldsRead?: Record<string, string[]>;

	constructor(
		private readonly workflow: Workflow,
		private readonly main: MainLine,
	) {
		this.nodes = branchNodes(workflow);
	}

	has = (name: string): boolean => this.nodes.has(name);

	/** The look-up that is wired to this step's output. */
	of(step: string): LookUp | undefined {
		const { workflow } = this;
		if (this.nodes.size === 0) return undefined;
		const name = wiredTo(workflow, step)[0]?.find((next) => isLookUp(workflow.nodes[next]));
		if (name === undefined) return undefined;
		return once(this.known, step, () => {
			const seconds = Number(workflow.nodes[name].parameters.afterSeconds);
			return {
				id: `${this.main.idOf(step)} ${this.main.idOf(name)}`,
				name,
				branchHash: hashOfBranch(workflow, name, this.fieldsReadOf(step)),
				afterMs: 1000 * (seconds > 0 ? seconds : DEFAULT_AFTER_SECONDS),
			};
		});
	}

	/**
	 * For a step of a halted run. If its own call is in doubt and has a look-up: what sets that off.
	 * Once one is being asked, all other steps give no items.
	 */
	ask(step: Step, input: Item[]): StepOutput | undefined {
		const { run, lookUps, isTest } = this.main;
		if (isTest) return undefined;
		if (lookUps?.asked) return [];
		if (lookUpOf(run.halted)?.is === 'resend') return undefined;
		const call = run.journal.call(failureOf(run.halted)?.call ?? NaN);
		if (
			!call ||
			!isInDoubt(call) ||
			!step.callPositions.has(call.position) ||
			call.stepId !== step.ref.id
		)
			return undefined;
		const [lookUp, item] = [this.of(step.ref.name), itemOfCall(call)];
		if (!lookUps || !lookUp || item === undefined || call.failure?.several) return undefined;
		lookUps.asked = { lookUp, call, lookUpRun: this.newLookUpRun() };
		return [[{ json: input[item].json, pairedItem: { item } }]];
	}

	async around(context: ExecuteContext, execute: Execute, type: INodeType): Promise<NodeResult> {
		const { node } = context;
		if (isLookUp(node)) {
			node.alwaysOutputData = false;
			const asked = await this.letOut(context);
			return this.withinBranch(node.name, asked ? [[asked]] : this.letOutUnasked(context));
		}
		const { isTest } = this.main;
		const sources = context.getExecuteData().source?.main ?? [];
		// A partial run can begin in the middle of a branch.
		const branch = this.passOn(node.name, sources) ?? (isTest ? this.begin(context) : undefined);
		// The order must not fail over its look-up.
		const output = await branch?.steps.around(context, execute, type).catch((error: unknown) => {
			if (isTest) throw error;
			branch.lookUpRun.flaw ??= 'refused';
			return undefined;
		});
		if (!output) node.alwaysOutputData = false;
		return Array.isArray(output) ? this.withinBranch(node.name, output) : (output ?? []);
	}

	async after(name: string, task: ITaskData): Promise<void> {
		const isStart = isLookUp(this.workflow.nodes[name]);
		const branch = isStart ? this.open.get(name) : this.passOn(name, task.source);
		if (!branch) return;
		await branch.steps.after(name, task);
		const jsons = (outputOf(task)[0] ?? []).map(({ json }) => json as Json);
		if (branch.steps.latest(name)?.made.size) branch.lookUpRun.read.push(jsons);
		if (!isStart && wiredTo(this.workflow, name).flat().length === 0)
			for (const json of jsons) branch.lookUpRun.ends.push(json);
	}

	private fieldsReadOf(step: string): string[] {
		this.fieldsRead ??= fieldsReadIn(this.workflow);
		const read = this.fieldsRead[this.workflow.nodes[step].id ?? step] ?? [];
		return read.filter((field) => field !== ITS_ID);
	}

	private newLookUpRun(): LookUpRun {
		const { fence, options } = this.main.run;
		return new LookUpRun(fence, options);
	}

	private passOn(name: string, sources: Array<ISourceData | null>): OpenBranch | undefined {
		const branch = sources
			.map((source) => source && this.open.get(source.previousNode))
			.find(Boolean);
		this.open.set(name, branch ?? undefined);
		return branch ?? undefined;
	}

	/** A wire that leads back into the workflow carries nothing: the branch ends there. */
	private withinBranch(name: string, output: StepOutput): StepOutput {
		return output.map((items, index) => {
			if ((wiredTo(this.workflow, name)[index] ?? []).every(this.has)) return items;
			this.workflow.nodes[name].alwaysOutputData = false;
			for (const { json } of items) this.open.get(name)?.lookUpRun.ends.push(json as Json);
			return [];
		});
	}

	private begin(context: ExecuteContext, lookUpRun = this.newLookUpRun()): OpenBranch {
		const branch = { lookUpRun, steps: this.main.followBranch(lookUpRun.run, context) };
		this.open.set(context.node.name, branch);
		return branch;
	}

	private letOutUnasked(context: ExecuteContext): StepOutput {
		if (!this.main.isTest) return [[]];
		this.begin(context);
		return [context.getInputData().map((_, index) => itemBehind(context, index))];
	}

	/** Nothing unless the look-up is asked about a call, or tried on one. */
	private async letOut(context: ExecuteContext): Promise<Item | undefined> {
		const { name } = context.node;
		this.open.delete(name);
		const step = this.main.stepAt(context.getExecuteData().source?.main[0]);
		const lookUp = step && this.of(step.ref.name);
		if (!step || lookUp?.name !== name) return undefined;
		// In a loop, the Look-Up may still have the items of earlier rounds before it.
		const open = this.main.lookUps?.asked;
		const [asked, index] =
			open?.lookUp === lookUp && step.callPositions.has(open.call.position)
				? [open, 0]
				: ((await this.startCheck(context, step, lookUp)) ?? []);
		if (!asked || index === undefined) return undefined;

		const { lookUpRun } = asked;
		lookUpRun.hasBegun = true;
		if (readsAnswer(this.workflow, step.ref.name, name)) lookUpRun.flaw = 'readsAnswer';
		this.begin(context, lookUpRun);
		return itemBehind(context, index);
	}

	/** Tries the look-up on one of the step's accepted calls, if that is still to be done. */
	private async startCheck(
		context: ExecuteContext,
		step: Step,
		lookUp: LookUp,
	): Promise<[AskedLookUp, index: number] | undefined> {
		const { run, callPositions, start } = step;
		const { lookUps } = this.main;
		if (!lookUps || run.halted || !lookUps.wantsVerification(lookUp)) return undefined;
		const calls = [...callPositions].flatMap((position) => run.journal.call(position) ?? []);
		const call = calls.find(
			(one) =>
				one.state === 'accepted' &&
				one.stepId === step.ref.id &&
				!wasEntered(one) &&
				!calls.some((other) => other !== one && other.requestHash === one.requestHash),
		);
		const items = context.getInputData();
		const index = items.findIndex((_, at) => call && inputOf(context, at) === itemOfCall(call));
		if (!call || index < 0 || !(await lookUps.claimVerification(lookUp))) return undefined;

		// In Code, a stand-in takes the place of the call's answer, and not of the step's output.
		const isCode = start.node.type === CODE;
		const real = isCode ? answerContent(call) : (items[index].json as Json);
		const read = isCode ? [ALL_FIELDS] : this.fieldsReadOf(step.ref.name);
		const needed = read
			.flatMap((path) => (path === ALL_FIELDS ? (idPathIn(real) ?? []) : path))
			.filter((path) => valueAt(real, path) !== undefined);
		const asked = { lookUp, call, lookUpRun: this.newLookUpRun() };
		lookUps.noteChecked({ ...asked, real, needed });
		return [asked, index];
	}
}
