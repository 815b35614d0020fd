// Steps that reach out without the request helpers. Nothing is seen of their requests, so the node's
// run for one item, or for all, is the call.
import type { ExecuteContext } from 'n8n-core';

import { describeAnswer } from '../../../messages/explain';
import type { CallRequest, Failure } from '../../../model/call';
import type { Item, StepOutput } from '../../../model/step';
import { forSeveral, judgeError } from '../../../policy/calls/errors';
import { toRequest } from '../../../policy/calls/fields';
import { wordsIn } from '../../../systems/words';
import { isErrorItem, linksOf, storableOutput } from '../../../policy/calls/stepOutput';
import {
	CODE,
	hasSeveralStatements,
	isBuiltIn,
	isTransaction,
	runsAnything,
	sendsItemsTogether,
} from '../../../policy/steps';
import type { Send } from '../../../worker/attempt/calls/call';
import { toError } from '../../toError';
import { isDeclarative, runDeclarative } from './declarative';
import { toCallError } from '../errors';
import { Watch } from '../http/hops';
import { contextForItem } from './itemContext';
import { outputIn } from './outputs';
import { followRequests, learnCredentials } from '../http/requests';
import type { StepScope } from './scope';

interface OneCall {
	/** The input items that it is for. */
	inputs: number[];
	context: ExecuteContext;
	provisional?: boolean;
}

/** Kinds of app node, with their operation, that were seen to make their changes through the helpers. */
const usingHelpers = new Set<string>();

/** What the node would send: its parameters for each item, and the items themselves where it maps those. */
function describe({ step, context }: StepScope, inputs: number[]): CallRequest {
	const { node, traits } = step.start;
	const text = JSON.stringify(node.parameters);
	const sendsItems =
		traits.tracking === 'app' ||
		node.type === CODE ||
		/autoMap|"(columns|fields|updateKey)":"|"sendInputData":true/.test(text);
	const items = context.getInputData();
	const parametersFor = (item: number): object =>
		Object.fromEntries(
			Object.keys(node.parameters)
				.filter((name) => name !== 'options')
				.map((name) => [name, evaluate(context, name, item)]),
		);
	const each = inputs.map((item) => ({
		...parametersFor(item),
		// Postgres and MySQL have a query's values among their options.
		options: /queryReplacement|ccEmail/.test(text) ? evaluate(context, 'options', item) : undefined,
		item: sendsItems ? { ...items[item].json, attempt: undefined } : undefined,
	}));
	const target = `${node.type} ${String(node.parameters.operation ?? '')}`.trim();
	return toRequest(target, each.length === 1 ? each[0] : each, step.run.options.secrets, node);
}

function evaluate(context: ExecuteContext, name: string, item: number): unknown {
	try {
		return context.getNodeParameter(name, item, null);
	} catch {
		// The node meets the same error, and reports it better.
		return undefined;
	}
}

function judge(
	scope: StepScope,
	{ inputs }: OneCall,
	error: unknown,
	watch: Watch,
	toolsStarted: boolean,
): Failure {
	const { node, traits } = scope.step.start;
	const failure = judgeError(toCallError(error), Date.now());
	const left = watch.hops.filter(({ connected }) => connected).length;
	// n8n's own nodes are known not to keep connections of their own, unless they are listed as such.
	const staysInside =
		traits.local ||
		(traits.tracking === 'app' && isBuiltIn(node) && watch.hops.length + watch.others === 0);
	if (staysInside && failure.code === 'error' && (inputs.length === 1 || !traits.local))
		return { ...failure, verdict: 'refused', code: 'unsent' };
	if (node.hasSubNodes) return toolsStarted ? forSeveral(failure, true) : failure;
	if (runsAnything(node)) return forSeveral(failure, true);
	const isSeveral =
		(inputs.length > 1 && !isTransaction(node)) || left > 1 || hasSeveralStatements(node);
	return isSeveral ? forSeveral(failure, left > 0) : failure;
}

async function makeOneCall(scope: StepScope, call: OneCall): Promise<StepOutput | null> {
	const { step, calls } = scope;
	const { node, traits } = step.start;
	const { inputs, context, provisional } = call;
	let live: { output: StepOutput | null } | { error: unknown } | undefined;

	const send: Send = async () => {
		const [watch, toolStarts] = [new Watch(), scope.toolStarts()];
		live = await watch
			.during(async () => await scope.execute(context))
			.then(
				(output) => ({ output }),
				(error: unknown) => ({ error }),
			);
		// Whatever it has asked of the other side went through the helpers, and was judged there.
		if (provisional && step.made.size > 0 && watch.hops.length + watch.others === 0)
			calls.changes.withdrawProvisional();
		const swallowed =
			'output' in live && provisional && context.continueOnFail()
				? live.output?.flat().find(isErrorItem)
				: undefined;
		if ('output' in live && !swallowed)
			return { answer: { output: storableOutput(live.output ?? []) } };
		const error =
			'error' in live
				? live.error
				: { message: wordsIn(swallowed?.json?.error ?? swallowed?.error) };
		return { failure: judge(scope, call, error, watch, scope.toolStarts() > toolStarts) };
	};
	const item = inputs.length === 1 ? inputs[0] : undefined;
	// The same credential is the same server.
	const host = Object.values(scope.context.getNode().credentials ?? {})[0]?.id ?? undefined;
	const kind = traits.reads ? 'read' : 'changing';
	const {
		failure,
		answer = {},
		recalled,
	} = await calls.make(
		{ kind, item, host, provisional, request: () => describe(scope, inputs) },
		send,
	);

	if (live && 'output' in live && !recalled) return live.output;
	const thrown = live && 'error' in live ? (live.error as Error) : undefined;
	if (thrown && provisional) throw thrown;
	if (!failure) return outputIn(answer, traits.tracking === 'eachItem' ? [0] : inputs);
	const error = thrown ?? toError(scope.context.getNode(), describeAnswer(failure));
	if (!scope.context.continueOnFail() || node.hasSubNodes) throw error;
	return [
		[{ json: { error: error.message }, pairedItem: inputs.map((input) => ({ item: input })) }],
	];
}

/** The node must throw its error, or it could not be told from a result. */
function strictContext(scope: StepScope, context: ExecuteContext): ExecuteContext {
	learnCredentials(scope, context);
	return Object.assign(context, { continueOnFail: () => false });
}

export async function runAsOneCall(
	scope: StepScope,
	context: ExecuteContext,
): Promise<StepOutput | null> {
	return await makeOneCall(scope, {
		inputs: [...context.getInputData().keys()],
		context: strictContext(scope, context),
	});
}

export async function runItemByItem(
	scope: StepScope,
	whole: ExecuteContext,
): Promise<StepOutput | null> {
	const { node, traits } = scope.step.start;
	if (traits.reads) return await runAsOneCall(scope, whole);
	const strict = strictContext(scope, whole);
	const items: Item[] = [];
	for (const item of whole.getInputData().keys()) {
		const output = await makeOneCall(scope, {
			inputs: [item],
			context: contextForItem(strict, item),
		});
		for (const made of output?.[0] ?? []) items.push({ ...made, pairedItem: { item } });
	}
	return [sendsItemsTogether(node) ? asIfTogether(items) : items];
}

/** Sent together, queries without rows give one item in all. Five would run the next step five times. */
function asIfTogether(items: Item[]): Item[] {
	const withRows = items.filter(({ json }) => JSON.stringify(json) !== '{"success":true}');
	if (withRows.length > 0 || items.length === 0) return withRows;
	return [{ json: { success: true }, pairedItem: items.flatMap(linksOf) }];
}

export async function runAppNode(
	scope: StepScope,
	context: ExecuteContext,
): Promise<StepOutput | null> {
	const { step, type } = scope;
	const { node, traits } = step.start;
	const { resource, operation } = node.parameters;
	if (isDeclarative(type) && !type.customOperations?.[String(resource)]?.[String(operation)])
		return await runDeclarative(context, type, (single) => followRequests(scope, single));

	followRequests(scope, context);
	const kind = JSON.stringify([node.type, resource, operation]);
	const hasRequests = step.run.earlierCalls
		.unmetOf(node.id)
		.some(({ slot }) => slot.kind === 'request');
	// It may read by a client of its own, which would not pass the fence.
	if (traits.reads) await scope.calls.awaitTurn();
	const isFree = traits.reads || (traits.safe && !step.holdsBack);
	if (isFree || hasRequests || usingHelpers.has(kind)) {
		const output = await scope.execute(context);
		if (traits.reads) step.made.add('read');
		return output;
	}
	// Should it have a client of its own, the fence must come before anything of it runs.
	return await makeOneCall(scope, {
		inputs: [...context.getInputData().keys()],
		context,
		provisional: true,
	}).finally(() => {
		if (scope.calls.changes.count > 0) usingHelpers.add(kind);
	});
}
