import type { IDataObject } from 'n8n-workflow';

import type { Story } from '../../inbox/queries/lookup';
import { quotesBody } from '../../policy/personal';
import { executionOf } from '../context';
import {
	exactlyOne,
	read,
	readCollection,
	readLimit,
	readTarget,
	type Call,
	type Operation,
} from './call';
import { deliveryView, storyView, unreadableView } from './views';

/** n8n keeps what a node returns. So a body is given only on request, and Erase learns of it. */
async function storyViews(call: Call, stories: Story[]): Promise<IDataObject[]> {
	const { context, inbox } = call;
	const withBody = read(call, 'includeBody', false) === true;
	const copied = stories.filter((story) => (withBody && story.body) || quotesBody(story));
	const ids = copied.map(({ event }) => event.id);
	if (ids.length > 0) await inbox.noteCopies(ids, executionOf(context), Date.now());
	return stories.map((story) => storyView(story, context, withBody));
}

/** Given one more than the limit, says that there are more. */
function upTo({ context }: Call, limit: number, views: IDataObject[]): IDataObject[] {
	if (views.length <= limit) return views;
	const message = `More than these ${limit} match. Switch on "Return All" to get them all.`;
	context.addExecutionHints({ message, type: 'warning', location: 'outputPane' });
	return views.slice(0, limit).map((view) => ({ ...view, moreMatch: true }));
}

export const LOOKUPS: Record<string, Operation> = {
	async 'event:get'(call) {
		const target = readTarget(call);
		const stories = await call.inbox.findEvents(target, Infinity);
		exactlyOne(
			call,
			stories.map(({ event }) => event),
			target,
		);
		return await storyViews(call, stories);
	},

	async 'event:getAll'(call) {
		const [filters, limit] = [readCollection(call, 'filters'), readLimit(call)];
		const stories = await call.inbox.findEvents(filters, limit + 1);
		const views = await storyViews(call, stories);
		// An unreadable body became no event, but whoever looks for a person must find it.
		if (
			(filters.value ?? filters.text) !== undefined &&
			(filters.status ?? filters.orderValue) === undefined
		)
			views.push(...(await call.inbox.findDeliveries(filters, limit + 1)).map(unreadableView));
		return upTo(call, limit, views);
	},

	async 'delivery:getAll'(call) {
		const limit = readLimit(call);
		const deliveries = await call.inbox.findDeliveries(readCollection(call, 'filters'), limit + 1);
		const withBody = read(call, 'includeBody', false) === true;
		return upTo(
			call,
			limit,
			deliveries.map((delivery) => deliveryView(delivery, withBody)),
		);
	},
};
