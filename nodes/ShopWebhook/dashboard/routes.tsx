import type { Story } from '../inbox/queries/lookup';
import { metrics } from './metrics';
import { confirmAllPage, confirmPage } from './pages/confirm';
import { eventPage } from './pages/event';
import { Layout } from './pages/layout';
import { overviewPage } from './pages/overview';
import { resultsPage } from './pages/results';
import { isAction, offeredRepairs, repairOne, resumeAll, setPaused } from './repairs';
import { page, redirect, text, type Reply } from './reply';
import { readSearch, toFilters } from './search';
import { link, toId, type Visit } from './visit';

function notFound(visit: Visit): Reply {
	const { words } = visit;
	return page(
		<Layout visit={visit} title={words.notFound.title}>
			<p>{words.notFound.text}</p>
		</Layout>,
		404,
	);
}

async function storyOf({ inbox, credentialId, query }: Visit): Promise<Story | undefined> {
	return (await inbox.findEvents({ credentialId, id: toId(query.get('event')) }, 1))[0];
}

/** A GET changes nothing. */
export async function look(visit: Visit): Promise<Reply> {
	const { query } = visit;
	const [view, action] = [query.get('view'), query.get('confirm')];
	if (view === 'metrics')
		return text(200, await metrics(visit), {
			'Content-Type': 'text/plain; version=0.0.4; charset=utf-8',
		});
	if (query.has('event')) {
		const story = await storyOf(visit);
		if (!story) return notFound(visit);
		const offered = await offeredRepairs(visit, story);
		const confirming = isAction(action) && offered.includes(action);
		return page(
			await (confirming ? confirmPage(visit, story, action) : eventPage(visit, story, offered)),
		);
	}
	const search = readSearch(query);
	if (view !== 'events' && !query.has('q') && !Object.values(search).some(Boolean))
		return page(await overviewPage(visit));
	const filters = await toFilters(visit, search);
	if (filters && action === 'resumeAll' && !visit.readOnly)
		return page(await confirmAllPage(visit, search, filters));
	return page(await resultsPage(visit, search, filters), filters ? 200 : 400);
}

/** Answers with the way to a page, so that reloading that repeats nothing. */
export async function change(visit: Visit, form: URLSearchParams): Promise<Reply> {
	const action = form.get('action');
	if (action === 'pause' || action === 'unpause') {
		await setPaused(visit, form, action === 'pause');
		return redirect(link());
	}
	if (action === 'resumeAll') {
		const search = readSearch(visit.query);
		const filters = await toFilters(visit, search);
		const resumed = filters && (await resumeAll(visit, filters, form));
		return redirect(link({ view: 'events', ...search, resumed }));
	}
	const story = await storyOf(visit);
	if (!story || !isAction(action)) return notFound(visit);
	const result = await repairOne(visit, story.event, action, form);
	return redirect(
		link({
			event: story.event.id,
			result,
			confirm: result === 'outputMissing' ? action : undefined,
		}),
	);
}
