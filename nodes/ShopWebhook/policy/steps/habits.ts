// What a node's parameters and code tell of how it works.
import { BASE, CODE, codeOf, HTTP_REQUEST, isBuiltIn, type StepNode } from '.';

/** Its calls come in the same order whenever its inputs are the same. */
const callsInOrder = (node: StepNode): boolean =>
	!/Promise\.\w+\(|\(\s*async\b|\.then\(/.test(codeOf(node));

/** It reads variables, which can change without an edit of the workflow. */
const readsVariables = (node: StepNode): boolean =>
	/\$(vars|env)\b/.test(JSON.stringify(node.parameters));

/** It can read or write the workflow's static data, or the execution's custom data. */
const hasSideEffects = (node: StepNode): boolean =>
	node.type === `${BASE}executionData` ||
	/getWorkflowStaticData|customData/.test(JSON.stringify(node.parameters));

const READS_INPUT =
	/[$_](json|input|binary|item|prevNode|data|eval|getPaired)|(?<![.\w])items?\b|\bthis\b(?!\.helpers\.\w*[rR]equest)|[bB]inaryData/;

/** False only where it is certain that nothing but the number of its input items matters to it. */
function usesItsInput({ type, parameters }: StepNode): boolean {
	const makesNewItems =
		type === HTTP_REQUEST ||
		type === CODE ||
		(type === `${BASE}set` && parameters.includeOtherFields === false);
	return !makesNewItems || READS_INPUT.test(JSON.stringify(parameters));
}

/** False only where nothing of the order can get into its requests. */
const seesOrder = (node: StepNode): boolean =>
	usesItsInput(node) ||
	hasSideEffects(node) ||
	/[$_](\(|node)/.test(JSON.stringify(node.parameters));

/** The workflow can see the headers of its answers. */
const showsHeaders = ({ type, parameters }: StepNode): boolean =>
	(type === CODE || type === HTTP_REQUEST) &&
	/"fullResponse":true|(return|resolveWith)FullResponse/.test(JSON.stringify(parameters));

const GIVES_WHAT_IT_GETS =
	/\.(set|if|switch|filter|splitOut|aggregate|limit|merge|noOp|renameKeys|summarize|code)$/;
const VARIES =
	/\$(now|today|execution|vars|env|secrets|workflow|evaluateExpression)\b|\b(Date|DateTime|attempt|require|import|performance|helpers|eval|Function)\b|random|crypto|uuid|datetime|ToNow|toRelative|isInLast/i;

/** With the same inputs it gives the same output, so that need not be stored. If that is wrong, a person is asked. */
const isConstant = (node: StepNode): boolean =>
	isBuiltIn(node) &&
	GIVES_WHAT_IT_GETS.test(node.type) &&
	!hasSideEffects(node) &&
	!VARIES.test(JSON.stringify(node.parameters));

export interface StepHabits {
	isConstant: boolean;
	callsInOrder: boolean;
	readsVariables: boolean;
	hasSideEffects: boolean;
	usesInput: boolean;
	seesOrder: boolean;
	showsHeaders: boolean;
	usesExecutionId: boolean;
}

export const habitsOf = (node: StepNode): StepHabits => ({
	isConstant: isConstant(node),
	callsInOrder: callsInOrder(node),
	readsVariables: readsVariables(node),
	hasSideEffects: hasSideEffects(node),
	usesInput: usesItsInput(node),
	seesOrder: seesOrder(node),
	showsHeaders: showsHeaders(node),
	usesExecutionId: JSON.stringify(node.parameters).includes('$execution.id'),
});
