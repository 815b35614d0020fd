import type { VNode } from 'preact';

import type { EventFilters } from '../../inbox/queries/filters';
import type { Story } from '../../inbox/queries/lookup';
import { isFinished } from '../../policy/calls/records';
import { fieldsNeeded, findResumable, stamp, type Action } from '../repairs';
import type { Search } from '../search';
import { link, type Visit } from '../visit';
import { Layout } from './layout';
import { ChangeForm, Notice, titleOf } from './parts';

function RunAgain({ visit, story }: { visit: Visit; story: Story }): VNode | null {
	const { event } = story;
	const words = visit.words.repair;
	if (!event.changed && !event.doubt) return null;
	const steps = new Set([
		...story.calls
			.filter(isFinished)
			.map(({ stepName }) => stepName)
			.filter(Boolean),
		...(event.doubt && event.stepName ? [event.stepName] : []),
	]);
	if (steps.size === 0 || event.doubt === 'run') return <p class="bad">{words.anyAgain}</p>;
	return (
		<>
			<p class="bad">{words.runAgain}</p>
			<ul>
				{[...steps].map((name) => (
					<li>{name}</li>
				))}
			</ul>
		</>
	);
}

function Output({ visit, fields }: { visit: Visit; fields: string[] }): VNode {
	const words = visit.words.repair;
	return (
		<>
			{fields.length > 0 && <p>{words.needed}</p>}
			{fields.map((field) => (
				<label>
					<code>{field}</code> <input name={`field.${field}`} autocomplete="off" />
				</label>
			))}
			<details>
				<summary>{words.output}</summary>
				<textarea name="output" rows={4} aria-label={words.output} />
			</details>
		</>
	);
}

export async function confirmPage(visit: Visit, story: Story, action: Action): Promise<VNode> {
	const { event } = story;
	const words = visit.words.repair;
	const at = { event: event.id };
	return (
		<Layout visit={visit} title={`${titleOf(visit, event)}: ${words.actions[action]}?`}>
			{visit.query.get('result') === 'outputMissing' && (
				<Notice>{words.results.outputMissing}</Notice>
			)}
			<section>
				<ChangeForm visit={visit} at={at} fields={{ action, stamp: stamp(event) }}>
					<p class="lead">{words.effects[action](visit.words.step(event.stepName))}</p>
					{action === 'replay' && <RunAgain visit={visit} story={story} />}
					{action === 'skip' && <Output visit={visit} fields={await fieldsNeeded(visit, event)} />}
					<div class="row">
						<button class={action === 'skip' ? 'primary' : 'danger'}>
							{words.actions[action]}
						</button>
						<a class="button" href={link(at)}>
							{words.cancel}
						</a>
					</div>
				</ChangeForm>
			</section>
		</Layout>
	);
}

export async function confirmAllPage(
	visit: Visit,
	search: Search,
	filters: EventFilters,
): Promise<VNode> {
	const {
		repair: words,
		search: { resumeAll },
	} = visit.words;
	const { ids, inDoubt } = await findResumable(visit, filters);
	const at = { view: 'events', ...search };
	return (
		<Layout visit={visit} title={`${resumeAll}?`}>
			<section>
				<ChangeForm visit={visit} at={at} fields={{ action: 'resumeAll', upTo: ids.at(-1) }}>
					<p class="lead">{words.resumeAll(ids.length)}</p>
					{inDoubt > 0 && <p>{words.inDoubt(inDoubt)}</p>}
					<div class="row">
						{ids.length > 0 && <button class="primary">{resumeAll}</button>}
						<a class="button" href={link(at)}>
							{words.cancel}
						</a>
					</div>
				</ChangeForm>
			</section>
		</Layout>
	);
}
