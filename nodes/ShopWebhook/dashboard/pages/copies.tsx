// The answers to a question about a copy of n8n, of a workflow, or of the shop.
import type { VNode } from 'preact';

import { ANSWERS, type Answer, type Question } from '../../model/copies';
import type { EndpointRow } from '../../model/rows';
import { isForeign } from '../../policy/owner';
import { link, type Query, type Visit } from '../visit';
import { Layout } from './layout';
import { ChangeForm, Choice } from './parts';

interface Asked {
	visit: Visit;
	endpoint: EndpointRow;
	question: Question;
}

const fieldsOf = ({ endpoint, question }: Asked, answer: Answer): Query => ({
	answer,
	for: endpoint.id,
	shop: 'shop' in question ? question.shop : undefined,
});

export function Answers(asked: Asked): VNode | null {
	const { visit, endpoint, question } = asked;
	if (visit.readOnly || isForeign(endpoint, visit.me)) return null;
	return (
		<div class="row">
			{ANSWERS[question.kind].map((answer) => (
				<a class="button" href={link({ confirm: 'answer', ...fieldsOf(asked, answer) })}>
					{visit.words.copies.answers[answer]}
				</a>
			))}
		</div>
	);
}

export function confirmAnswerPage(asked: Asked, answer: Answer): VNode {
	const { visit } = asked;
	const { answers, effects } = visit.words.copies;
	return (
		<Layout visit={visit} title={answers[answer]}>
			<section>
				<ChangeForm visit={visit} fields={{ action: 'answer', ...fieldsOf(asked, answer) }}>
					<p class="lead">{effects[answer]}</p>
					<Choice visit={visit} back={{}} isDangerous>
						{answers[answer]}
					</Choice>
				</ChangeForm>
			</section>
		</Layout>
	);
}
