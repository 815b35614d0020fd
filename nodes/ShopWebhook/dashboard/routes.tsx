import type { Story } from '../inbox/queries/lookup';
import type { Answer } from '../model/copies';
import type { EndpointRow } from '../model/rows';
import { openQuestion } from '../policy/copies';
import { isForeign } from '../policy/owner';
import { isBulkAction, repairAll } from './bulk';
import { csvReply } from './csv';
import { eraseAll } from './erasure';
import { fetchOrder, refreshOrder } from './fetching';
import { metrics } from './metrics';
import { comparisonPage } from './pages/comparison';
import { confirmPage } from './pages/confirm';
import { confirmAllPage, confirmErasurePage, confirmPausePage } from './pages/confirmMany';
import { confirmAnswerPage } from './pages/copies';
import { eventPage } from './pages/event';
import { Layout } from './pages/layout';
import { overviewPage } from './pages/overview';
import { resultsPage } from './pages/results';
import { isAction, offeredRepairs, repairOne, setPaused } from './repairs';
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
	return (await inbox.queries.findEvents({ credentialId, id: toId(query.get('event')) }, 1))[0];
}

async function lookAtEvent(visit: Visit): Promise<Reply> {
	const story = await storyOf(visit);
	const [order] = story ? await visit.inbox.queries.readOrders([story.event.id]) : [];
	if (!story || !order) return notFound(visit);
	const [action, offered] = [visit.query.get('confirm'), await offeredRepairs(visit, story)];
	const confirming = isAction(action) && offered.includes(action);
	return page(
		await (confirming
			? confirmPage(visit, story, action)
			: eventPage(visit, story, order, offered)),
	);
}

const ownEndpoint = ({ endpoints, me }: Visit, id: string | null): EndpointRow | undefined =>
	endpoints.find((endpoint) => endpoint.id === toId(id) && !isForeign(endpoint, me));

/** Nothing once the question has been answered. */
function lookAtAnswer(visit: Visit): Reply {
	const { query } = visit;
	const [endpoint, answer] = [ownEndpoint(visit, query.get('for')), query.get('answer') as Answer];
	const question = endpoint && openQuestion(endpoint, answer, query.get('shop') ?? '');
	return question
		? page(confirmAnswerPage({ visit, endpoint, question }, answer))
		: redirect(link());
}

/** A GET changes nothing. */
export async function look(visit: Visit): Promise<Reply> {
	const { query } = visit;
	const [view, action] = [query.get('view'), visit.readOnly ? null : query.get('confirm')];
	if (view === 'metrics')
		return text(200, await metrics(visit), {
			'Content-Type': 'text/plain; version=0.0.4; charset=utf-8',
		});
	if (view === 'comparison') return page(await comparisonPage(visit));
	if (query.has('event')) return await lookAtEvent(visit);
	if (action === 'answer') return lookAtAnswer(visit);
	const toPause = visit.endpoints.find(({ id }) => id === toId(query.get('pause')));
	if (toPause && action === 'pause') return page(confirmPausePage(visit, toPause));

	const search = readSearch(query);
	const isList =
		view === 'events' || view === 'csv' || query.has('q') || Object.values(search).some(Boolean);
	if (!isList) return page(await overviewPage(visit));
	const filters = await toFilters(visit, search);
	if (filters && view === 'csv') return csvReply(visit, filters);
	if (filters && isBulkAction(action))
		return page(await confirmAllPage(visit, search, filters, action));
	if (filters && action === 'eraseAll' && search.q)
		return page(await confirmErasurePage(visit, search, filters));
	return page(await resultsPage(visit, search, filters), filters ? 200 : 400);
}

async function changeEvent(visit: Visit, form: URLSearchParams): Promise<Reply> {
	const [story, action] = [await storyOf(visit), form.get('action')];
	if (story && action === 'refresh')
		return redirect(
			link({ event: story.event.id, refreshed: await refreshOrder(visit, story.event) }),
		);
	if (!story || !isAction(action)) return notFound(visit);
	const result = await repairOne(visit, story, action, form);
	// Nothing was changed, and what was typed must not be lost.
	if (typeof result === 'object')
		return page(await confirmPage(visit, story, action, { fault: result, typed: form }));
	return redirect(link({ event: story.event.id, result, after: story.event.attempt }));
}

/** Answers with the way to a page, so that reloading that repeats nothing. */
export async function change(visit: Visit, form: URLSearchParams): Promise<Reply> {
	const action = form.get('action');
	if (action === 'pause' || action === 'unpause') {
		await setPaused(visit, form, action === 'pause');
		return redirect(link());
	}
	if (action === 'fetch') return redirect(link(await fetchOrder(visit, form.get('number') ?? '')));
	if (action === 'answer' || action === 'dismiss') {
		const { id } = ownEndpoint(visit, form.get('for') ?? form.get('endpoint')) ?? {};
		const { endpoints, orders } = visit.inbox;
		if (id && action === 'answer')
			await endpoints.answer(id, form.get('answer') as Answer, form.get('shop') ?? '');
		else if (id)
			await orders.dismissUnheard(
				{ endpointId: id, orderKey: form.get('order') },
				toId(form.get('seenAt')),
			);
		return redirect(link());
	}
	if (action === 'seenDifferences') {
		const { id } = ownEndpoint(visit, form.get('endpoint')) ?? {};
		if (id) await visit.inbox.books.acknowledge(id, toId(form.get('seenAt')));
		return redirect(link());
	}
	if (action === 'acknowledge') {
		for (const { id } of visit.endpoints.filter((endpoint) => !isForeign(endpoint, visit.me))) {
			await visit.inbox.connection.acknowledgeGaps(id, toId(form.get('seenAt')));
			if (form.has('lostInbox')) await visit.inbox.health.acknowledgeLostInbox(id);
		}
		return redirect(link());
	}
	if (action !== 'eraseAll' && !isBulkAction(action)) return await changeEvent(visit, form);

	const search = readSearch(visit.query);
	const filters = await toFilters(visit, search);
	if (!filters) return notFound(visit);
	if (action === 'eraseAll' && !form.has('id') && !form.has('unreadable'))
		return page(await confirmErasurePage(visit, search, filters, { noneTicked: true }));
	// The address that was searched for must not stay behind in the browser's history.
	if (action === 'eraseAll')
		return redirect(link({ view: 'events', ...(await eraseAll(visit, filters, form)) }));
	return redirect(
		link({ view: 'events', ...search, resumed: await repairAll(visit, filters, action, form) }),
	);
}
