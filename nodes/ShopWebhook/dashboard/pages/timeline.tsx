import type { VNode } from 'preact';

import type { Story } from '../../inbox/queries/lookup';
import type { Verdict } from '../../intake/verdict';
import { answerOf } from '../../messages/explain';
import { executionUrl } from '../../messages/warnings';
import type { AttemptRow } from '../../model/rows';
import { stepsOf } from '../../worker/attempt/history';
import type { Visit } from '../visit';
import { Section, Time } from './parts';

export const ExecutionLink = ({
	visit,
	workflowId,
	executionId,
}: { visit: Visit } & Pick<AttemptRow, 'workflowId' | 'executionId'>): VNode => (
	<a href={executionUrl(visit.baseUrl, workflowId, executionId)}>
		{visit.words.event.execution(executionId)}
	</a>
);

function Attempt({ visit, attempt }: { visit: Visit; attempt: AttemptRow }): VNode {
	const words = visit.words.event;
	const outcome = attempt.outcome ?? 'running';
	const answer = answerOf(attempt);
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
			<ExecutionLink
				visit={visit}
				workflowId={attempt.workflowId}
				executionId={attempt.executionId}
			/>
		</>
	);
}

/** Deliveries, attempts and repairs, oldest first. */
export function Timeline({ visit, story }: { visit: Visit; story: Story }): VNode {
	const { event: words, verdicts } = visit.words;
	const entries = [
		...story.deliveries.map(({ receivedAt, verdict }) => ({
			at: receivedAt,
			what: <span>{verdicts[verdict as Verdict]?.[0] ?? verdict}</span>,
		})),
		...story.repairs.map(({ madeAt, madeBy, action }) => ({
			at: madeAt,
			what: <strong>{words.repaired[action](madeBy)}</strong>,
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
