import type { VNode } from 'preact';

import type { Story } from '../../inbox/queries/lookup';
import type { Verdict } from '../../intake/verdict';
import { causeOf, failureOf, lookUpOf } from '../../model/outcome';
import type { Edit } from '../../model/repair';
import type { AttemptRow, RepairRow } from '../../model/rows';
import { stepsOf } from '../../worker/attempt/history';
import { answerInWords } from '../faults';
import type { Visit } from '../visit';
import { ExecutionLink, Section, Time } from './parts';

export function answerTo(visit: Visit, attempt: AttemptRow): string | null {
	const failure = failureOf(causeOf(attempt));
	return failure ? answerInWords(visit, failure) : attempt.answer;
}

function Attempt({ visit, attempt }: { visit: Visit; attempt: AttemptRow }): VNode {
	const words = visit.words.event;
	const outcome = attempt.outcome ?? 'running';
	const answer = answerTo(visit, attempt);
	const lookUp = attempt.outcome === 'failed' && lookUpOf(causeOf(attempt));
	return (
		<>
			<strong>
				{words.attempt(attempt.attempt ?? 0)}: {words.attempts[outcome] ?? outcome}
			</strong>
			<ul>
				{stepsOf(attempt).map(({ name, runs, outcome: how }) => (
					<li class={how === 'failed' || how === 'cutOff' ? 'bad' : ''}>
						{name}
						{runs > 1 && ` (${runs} ×)`}: {words.steps[how]}
						{how === 'failed' && answer && (
							<>
								{' '}
								<samp>{answer}</samp>
							</>
						)}
					</li>
				))}
			</ul>
			{lookUp && <div>{words.lookedUp[lookUp.is]}</div>}
			<ExecutionLink
				visit={visit}
				workflowId={attempt.workflowId}
				executionId={attempt.executionId}
			/>
		</>
	);
}

function Repair({ visit, repair }: { visit: Visit; repair: RepairRow }): VNode {
	const edits = JSON.parse(repair.detail ?? '[]') as Edit[];
	return (
		<>
			<strong>{visit.words.event.repaired[repair.action](repair.madeBy)}</strong>
			{edits.map(({ path, from, to }) => (
				<div>
					<code>{path}</code>:{' '}
					{from && (
						<>
							<samp>{from}</samp> →{' '}
						</>
					)}
					<samp>{to}</samp>
				</div>
			))}
		</>
	);
}

/** Deliveries, attempts and repairs, oldest first. */
export function Timeline({ visit, story }: { visit: Visit; story: Story }): VNode {
	const { event: words, verdicts } = visit.words;
	const { source, receivedAt: storedAt } = story.event;
	const entries = [
		...(source === 'delivery'
			? []
			: [{ at: storedAt, what: <span>{words.sources[source]}</span> }]),
		...story.deliveries.map(({ receivedAt, verdict }) => ({
			at: receivedAt,
			what: <span>{verdicts[verdict as Verdict]?.[0] ?? verdict}</span>,
		})),
		...story.repairs.map((repair) => ({
			at: repair.madeAt,
			what: <Repair visit={visit} repair={repair} />,
		})),
		...story.attempts.map((attempt) => ({
			at: attempt.startedAt,
			what: <Attempt visit={visit} attempt={attempt} />,
		})),
	].sort((a, b) => a.at - b.at);
	const earlier = story.event.attempt - story.attempts.length;
	return (
		<Section title={words.history}>
			{earlier > 0 && <p>{words.earlierAttempts(earlier)}</p>}
			<ol class="timeline">
				{entries.map(({ at, what }) => (
					<li>
						<small>
							<Time visit={visit} ms={at} />
						</small>
						{what}
					</li>
				))}
			</ol>
		</Section>
	);
}
