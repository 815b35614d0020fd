// Asks before something is done to many events at once.
import type { VNode } from 'preact';

import type { EventFilters } from '../../inbox/queries/filters';
import type { EndpointRow } from '../../model/rows';
import { findConcerned, type BulkAction } from '../bulk';
import { findErasable, MAX_ERASED_AT_ONCE } from '../erasure';
import type { Search } from '../search';
import { link, type Visit } from '../visit';
import { Layout } from './layout';
import { ChangeForm, Choice, Copies, Differences, HalfBooked, Notice } from './parts';
import { OrderLine, titleOfOrder } from './rows';

export async function confirmAllPage(
	visit: Visit,
	search: Search,
	filters: EventFilters,
	action: BulkAction,
): Promise<VNode> {
	const words = visit.words.many;
	const { ids, events, inDoubt } = await findConcerned(visit, filters, action);
	const orders = await visit.inbox.queries.readOrders(events.map(({ id }) => id));
	const at = { view: 'events', ...search };
	return (
		<Layout visit={visit} title={`${words.actions[action]}?`}>
			<section>
				<ChangeForm visit={visit} at={at} fields={{ action, upTo: ids.at(-1) }}>
					<p class="lead">{words.effects[action](ids.length)}</p>
					{action === 'resumeAll' && inDoubt > 0 && <p>{words.inDoubt(inDoubt)}</p>}
					<ul class="lines">
						{orders.map((order) => (
							<OrderLine visit={visit} order={order}>
								{events
									.filter((event) => order.events.some(({ id }) => id === event.id))
									.map((event) => (
										<Differences visit={visit} event={event} />
									))}
							</OrderLine>
						))}
					</ul>
					{ids.length > events.length && <p>{words.andMore(ids.length - events.length)}</p>}
					<Choice visit={visit} back={at}>
						{ids.length > 0 && words.actions[action]}
					</Choice>
				</ChangeForm>
			</section>
		</Layout>
	);
}

/** Nothing is ticked until the person says so, since a search can match anyone's orders. */
export async function confirmErasurePage(
	visit: Visit,
	search: Search,
	filters: EventFilters,
	{ noneTicked = false } = {},
): Promise<VNode> {
	const words = visit.words.many;
	const found = await findErasable(visit, filters);
	const inBodies = (filters.value ?? filters.text) !== undefined;
	const unreadable =
		found && inBodies ? await visit.inbox.queries.findDeliveries(filters, MAX_ERASED_AT_ONCE) : [];
	const at = { view: 'events', ...search };
	const ticked = visit.query.has('ticked');
	const count = (found?.length ?? 0) + unreadable.length;
	return (
		<Layout visit={visit} title={words.actions.eraseAll}>
			{!found && <Notice>{words.tooMany(MAX_ERASED_AT_ONCE)}</Notice>}
			{noneTicked && <Notice>{words.noneTicked}</Notice>}
			{found && (
				<section>
					<ChangeForm visit={visit} at={at} fields={{ action: 'eraseAll' }}>
						<p class="lead">{words.effects.eraseAll(found.length)}</p>
						{count > 1 && !ticked && (
							<a href={link({ ...at, confirm: 'eraseAll', ticked: 1 })}>{words.tickAll}</a>
						)}
						<ul class="lines">
							{found.map(({ order, ids }) => (
								<OrderLine visit={visit} order={order}>
									<HalfBooked visit={visit} event={order.lead} />
									<label class="tick">
										<input type="checkbox" name="id" value={ids.join(' ')} checked={ticked} />
										{words.eraseThis(titleOfOrder(visit, order))}
									</label>
								</OrderLine>
							))}
						</ul>
						{unreadable.length > 0 && (
							<label class="tick">
								<input type="checkbox" name="unreadable" value="1" checked={ticked} />
								{words.unreadable(unreadable.length)}
							</label>
						)}
						<Copies visit={visit} copies={found.flatMap(({ copies }) => copies)} />
						<Choice visit={visit} back={at} isDangerous>
							{count > 0 && words.eraseTicked}
						</Choice>
					</ChangeForm>
				</section>
			)}
		</Layout>
	);
}

export function confirmPausePage(visit: Visit, { id, path }: EndpointRow): VNode {
	const words = visit.words.overview;
	return (
		<Layout visit={visit} title={`${words.pause}: ${path}?`}>
			<section>
				<ChangeForm visit={visit} fields={{ action: 'pause', endpoint: id }}>
					<p class="lead">{words.pauseEffect}</p>
					<Choice visit={visit} back={{}} isDangerous>
						{words.pause}
					</Choice>
				</ChangeForm>
			</section>
		</Layout>
	);
}
