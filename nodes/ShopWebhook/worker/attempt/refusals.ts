// Follows the items that carry a refusal through the workflow, to see whether it gets dealt with.
import type { StepFailure } from '../../model/outcome';
import type { StepOutput, StepRef } from '../../model/step';
import { dealsWith, type Sent } from '../../policy/calls/dealing';
import { linksOf } from '../../policy/calls/stepOutput';
import { isBranch, looksAtAnswer, type StepNode } from '../../policy/steps';

export interface Refusal {
	step: StepRef;
	/** The place of its step. */
	place: string;
	failure: StepFailure;
	fingerprint?: string;
	/** Nothing for a change that never came to a call. */
	sent?: Sent;
	dealtWith: boolean;
}

export interface Mark {
	refusal: Refusal;
	/** An error output, or a node that branches on the answer, has taken the item. */
	branched: boolean;
}

/** By input or output, and then by item. */
export type Marks = Mark[][][];

export interface OwnRefusal {
	refusal: Refusal;
	/** Not known where the step is not made of items. */
	item?: number;
}

export const allMarks = (marks: Marks): Mark[] => [...new Set(marks.flat(2))];

export const marksOfItem = (marks: Marks, item: number | undefined): Mark[] =>
	item === undefined ? allMarks(marks) : (marks[0]?.[item] ?? []);

/** A call that these items led to was accepted. */
export function noteAccepted(marks: Mark[], call: Sent): void {
	for (const { refusal, branched } of marks) {
		const { sent, failure } = refusal;
		refusal.dealtWith ||= branched && sent !== undefined && dealsWith(call, sent, failure.code);
	}
}

export function marksAfter(
	{
		node,
		input,
		own,
		reports,
	}: { node: StepNode; input: Marks; own: OwnRefusal[]; reports: boolean },
	output: StepOutput,
	errorOutput: number | undefined,
): Marks {
	const inherited = allMarks(input);
	if (inherited.length + own.length === 0) return [];
	const passedOn = new Map(
		inherited.map((mark) => {
			// A branch that has reported the refusal has given up on it, whatever it goes on to book.
			if (reports) return [mark, { ...mark, branched: false }];
			const branches =
				!mark.branched && isBranch(node) && looksAtAnswer(node, mark.refusal.step.name);
			return [mark, branches ? { ...mark, branched: true } : mark];
		}),
	);
	return output.map((items, index) =>
		items.map((item) => {
			const links = linksOf(item);
			const from =
				links.length === 0
					? inherited
					: links.flatMap((link) => input[link.input ?? 0]?.[link.item] ?? []);
			const ownHere = own.filter(
				(one) =>
					one.item === undefined ||
					links.length === 0 ||
					links.some((link) => link.item === one.item),
			);
			return [
				...[...new Set(from)].map((mark) => passedOn.get(mark) ?? mark),
				...ownHere.map(({ refusal }) => ({ refusal, branched: index === errorOutput })),
			];
		}),
	);
}
