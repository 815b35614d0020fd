// What a workflow may do with one step's refusals and errors, and what it may not pass over.
import type { ExecuteContext } from 'n8n-core';

import { clip } from '../../basics/text';
import type { Failure } from '../../model/call';
import type { StepFailure } from '../../model/outcome';
import { readsIdOf } from '../../policy/fieldsRead';
import { CODE, HTTP_REQUEST, looksAtAnswer, meansToChange } from '../../policy/steps';
import { allMarks, type Refusal } from '../../worker/attempt/refusals';
import { isDeclarative } from './declarative';
import type { StepRunner } from './stepRunner';

/** A step may get a refusal only if it can tell it from a result, or needs no result. */
export function haltAtHiddenInput({ step: { run, start, inputMarks } }: StepRunner): void {
	for (const { refusal, branched } of allMarks(inputMarks)) {
		const source = start.from.find((input) => input?.step.start.place === refusal.place)?.step;
		const isHidden =
			source && refusal.failure.inside && !branched && source.start.node.type !== CODE;
		if (isHidden && !looksAtAnswer(start.node, refusal.step.name))
			run.halt({ kind: 'failed', step: refusal.step, failure: refusal.failure });
		// It would book lines that belong to no order.
		const lacksId =
			refusal.failure.changing &&
			!refusal.dealtWith &&
			!branched &&
			meansToChange(start.node, start.nature) &&
			readsIdOf(start.node, refusal.step.name, source !== undefined);
		if (lacksId) run.halt({ kind: 'failed', step: refusal.step, failure: refusal.failure });
	}
}

/** The step's own such refusal ends the run, unless something is there to look at it. */
export function haltAtHiddenOutput(runner: StepRunner): void {
	const { refusals, run } = runner.step;
	const hidden = refusals.find(({ refusal }) => refusal.failure.inside)?.refusal;
	if (hidden && !takesHiddenRefusal(runner))
		run.halt({ kind: 'failed', step: hidden.step, failure: hidden.failure });
}

function takesHiddenRefusal({ step, workflow, context }: StepRunner): boolean {
	const { node } = step.start;
	const hasErrorBranch =
		context.node.onError === 'continueErrorOutput' && workflow.nodesAfter(node.name, 1).length > 0;
	return (
		hasErrorBranch ||
		(node.type === CODE && looksAtAnswer(node, node.name)) ||
		workflow.nodesAfter(node.name).some((other) => looksAtAnswer(other, node.name))
	);
}

/** Nodes that send all items at once would otherwise send the rest, and only then fail. */
export function stopsAt(runner: StepRunner, { inside }: Failure): boolean {
	const { node } = runner.step.start;
	if (node.type === CODE) return false;
	if (inside) return !takesHiddenRefusal(runner);
	const sendsAllAtOnce = node.type === HTTP_REQUEST || isDeclarative(runner.type);
	return (
		sendsAllAtOnce &&
		!runner.context.continueOnFail() &&
		!JSON.stringify(node.parameters).includes('"neverError":true')
	);
}

/** Nobody would hear of an open refusal until a long Wait is over, or ever in a sub-workflow. */
export function guardWait(runner: StepRunner, context: ExecuteContext): void {
	const { step, workflow } = runner;
	context.putExecutionToWait = async (until) => {
		if (step.run.comparing || step.run.options.onlyReads) return;
		const { prefix, parent } = workflow.origin;
		const isTaken = (refusal: Refusal): boolean =>
			!parent &&
			allMarks(step.inputMarks).some((mark) => mark.refusal === refusal && mark.branched);
		const open = step.run
			.openRefusals()
			.find((refusal) => refusal.place.startsWith(prefix) && !isTaken(refusal));
		if (!open) return await runner.context.putExecutionToWait(until);
		const { failure } = open;
		throw step.run.halt({ kind: 'failed', step: open.step, failure, passedOver: true });
	};
}

/** On Error may pass over it, but a change that was never made must keep the event from being done. */
export function noteError({ step, calls }: StepRunner, message: string, item?: number): void {
	const { node, nature, place } = step.start;
	const own = step.refusals
		.filter((one) => item === undefined || (one.item ?? item) === item)
		.map(({ refusal }) => refusal);
	const cause = own.find(({ failure }) => failure.changing) ?? own.at(-1);
	const isOneCallPerItem =
		node.type !== CODE && ['requests', 'eachItem', 'whole'].includes(nature.following);
	const wasCalled =
		isOneCallPerItem && (cause !== undefined || (item !== undefined && calls.items.has(item)));
	const isUnsent =
		!cause?.failure.changing &&
		!wasCalled &&
		nature.following !== 'subWorkflow' &&
		meansToChange(node, nature);

	const words = clip(step.run.options.secrets.mask(message));
	const failure: StepFailure = cause?.failure ?? {
		verdict: 'error',
		code: 'error',
		words,
		changing: false,
	};
	const refusal = {
		step: step.ref,
		place,
		failure: { ...failure, changing: isUnsent },
		dealtWith: false,
	};
	if (isUnsent) step.addRefusal(refusal, item);
	step.run.lastError = isUnsent ? refusal : (cause ?? refusal);
}
