// The overview's first words: whether orders are arriving, and being booked.
import type { VNode } from 'preact';

import { describeShopTrouble } from '../../messages/connection';
import type { Statistics } from '../../model/statistics';
import { inWords, problemsOf, type Problem } from '../../policy/health';
import { formatTime, type Visit } from '../visit';
import { AcknowledgeGaps } from './connection';
import { Answers } from './copies';
import { Technical } from './parts';

/** Worst first. */
const VERDICTS = ['notArriving', 'notBooked', 'someLost', 'someStopped', 'booksDiffer'] as const;
type Concern = (typeof VERDICTS)[number] | 'administrator';

const CONCERNS: Record<Problem['kind'], Concern> = {
	silentReceiver: 'notArriving',
	refusals: 'notArriving',
	lost: 'notArriving',
	senderError: 'notArriving',
	gap: 'notArriving',
	noFetching: 'notArriving',
	noUpkeep: 'notArriving',
	webhook: 'notArriving',
	foreign: 'notBooked',
	cannotStart: 'notBooked',
	unattended: 'notBooked',
	rewired: 'notBooked',
	mismatch: 'notBooked',
	down: 'notBooked',
	paused: 'notBooked',
	restored: 'notBooked',
	behindCounter: 'notBooked',
	thinEvents: 'notBooked',
	question: 'someStopped',
	onlyPayments: 'notBooked',
	ignored: 'someStopped',
	failed: 'someStopped',
	troubled: 'someStopped',
	overdue: 'someStopped',
	longRun: 'someStopped',
	lostInbox: 'someLost',
	differences: 'booksDiffer',
	storm: 'administrator',
	noErrorWorkflow: 'administrator',
	mayNotLoad: 'administrator',
};

type Props = { visit: Visit; all: Statistics[] };

function linesOf({ visit, all }: Props): Array<{ concern: Concern; line: VNode }> {
	return all.flatMap((statistics) =>
		problemsOf(statistics, visit, visit.now.toMillis()).map((problem) => ({
			concern: CONCERNS[problem.kind],
			line: (
				<li>
					{all.length > 1 && <strong>{statistics.endpoint.path}: </strong>}
					{inWords(visit.words.problems, problem, (ms) => formatTime(visit, ms))}
					{'advice' in problem && <Technical visit={visit}>{problem.advice}</Technical>}
					{'trouble' in problem && (
						<Technical visit={visit}>{describeShopTrouble(problem.trouble)}</Technical>
					)}
					{'question' in problem && (
						<Answers visit={visit} endpoint={statistics.endpoint} question={problem.question} />
					)}
				</li>
			),
		})),
	);
}

export function OneVerdict(props: Props): VNode {
	const { visit, all } = props;
	const words = visit.words.overview;
	const problems = linesOf(props).filter(({ concern }) => concern !== 'administrator');
	// Those orders have a list of their own below.
	const mildest = all.some(({ hasUnheard }) => hasUnheard) ? 'booksDiffer' : undefined;
	const worst =
		VERDICTS.find((verdict) => problems.some(({ concern }) => concern === verdict)) ?? mildest;
	const lastAt = Math.max(...all.map(({ lastAcceptedAt }) => lastAcceptedAt ?? 0));
	const isNothingBooked = all.every(({ counts }) => counts.done === 0);
	const verdict =
		worst === 'someStopped' && isNothingBooked
			? 'notBooked'
			: (worst ?? (lastAt || !isNothingBooked ? 'well' : 'noneYet'));
	const isMild = verdict === 'someStopped' || verdict === 'booksDiffer';
	return (
		<section class={`verdict ${worst ? (isMild ? 'stuck' : 'failed') : 'done'}`}>
			<h2>{words.verdicts[verdict]}</h2>
			{problems.length > 0 && <ul>{problems.map(({ line }) => line)}</ul>}
			<AcknowledgeGaps {...props} />
			{lastAt > 0 && <small>{words.lastDelivery(formatTime(visit, lastAt))}</small>}
		</section>
	);
}

/** No order is held up by these, and staff can do nothing about them. */
export function ForAdministrator(props: Props): VNode | null {
	const notes = linesOf(props).filter(({ concern }) => concern === 'administrator');
	if (notes.length === 0) return null;
	return (
		<section class="administrator">
			<h2>{props.visit.words.event.detail}</h2>
			<ul>{notes.map(({ line }) => line)}</ul>
		</section>
	);
}
