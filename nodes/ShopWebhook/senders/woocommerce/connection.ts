import type { Webhook } from '../../model/connection';
import { textAt, type Json } from '../../verify/body';
import { readField } from '../../verify/fields';
import { header } from '../../verify/request';
import { accepted, listIn, ShopError, type Connection, type ShopApi } from '../api';
import { COUNTER_TOPIC, counterIn, labelsElsewhere, NAME } from './counter';
import { timeAt } from './orders';
import { changedSince, PAGE_SIZE, type ReadPage } from './paging';
import { WooRequests, type WooRequest } from './requests';

const RIGHT = 'the rights of a shop manager, for the user that it belongs to';

function toWebhook(listed: Json): Webhook {
	const status = textAt(listed, 'status');
	return {
		id: readField('id', {}, listed),
		address: textAt(listed, 'delivery_url'),
		topics: [textAt(listed, 'topic')],
		state: status === 'active' || status === 'paused' ? status : 'disabled',
		hasOurName: textAt(listed, 'name').startsWith(NAME),
	};
}

function openApi(requests: WooRequests): ShopApi {
	const call = async (request: WooRequest): Promise<Json> =>
		accepted(await requests.send(request), RIGHT).body;

	async function list(
		route: string,
		query: Record<string, string>,
		page: number,
		mayBeGone = false,
	): ReturnType<ReadPage> {
		const paging = { per_page: String(PAGE_SIZE), page: String(page) };
		const answer = await requests.send({ method: 'GET', route, query: { ...query, ...paging } });
		if (mayBeGone && answer.status === 404) return { found: [], hasMore: false };
		const found = listIn(accepted(answer, RIGHT).body);
		const total = header(answer.headers, 'X-WP-Total');
		if (!total) return { found, hasMore: found.length >= PAGE_SIZE };
		const left = Number(total) - (page - 1) * PAGE_SIZE;
		return {
			found,
			hasMore: left > found.length,
			isPartial: found.length < Math.min(left, PAGE_SIZE),
		};
	}

	const ordersThatAre =
		(status: 'any' | 'trash'): ReadPage =>
		async (from, page) => {
			// The boundary is left out. With a Z, the shop would apply its zone twice, and skip hours.
			const after = new Date(from - 1000).toISOString().slice(0, 19);
			const query = {
				status,
				modified_after: after,
				dates_are_gmt: 'true',
				orderby: 'modified',
				order: 'asc',
			};
			return await list('/orders', query, page);
		};

	async function allWebhooks(): Promise<Json[]> {
		const webhooks: Json[] = [];
		for (let page = 1; ; page++) {
			const { found, hasMore, isPartial } = await list('/webhooks', {}, page);
			// One that is left out would be made a second time.
			if (isPartial) throw new ShopError('partial');
			webhooks.push(...found);
			if (!hasMore) return webhooks;
		}
	}

	return {
		listWebhooks: async () =>
			(await allWebhooks()).map(toWebhook).filter(({ topics }) => topics[0] !== COUNTER_TOPIC),
		openCounter: async (label, place) => counterIn(await allWebhooks(), label, place, call),
		countersElsewhere: async (address) => labelsElsewhere(await allWebhooks(), address),
		async createWebhook(topic, { address, secret }) {
			const body = { name: `${NAME}: ${topic}`, topic, delivery_url: address, secret };
			return toWebhook(await call({ method: 'POST', route: '/webhooks', body })).id;
		},
		async updateWebhook({ id, state }, { address, secret }) {
			const body = {
				status: state === 'paused' ? 'paused' : 'active',
				delivery_url: address,
				secret,
			};
			await call({ method: 'PUT', route: `/webhooks/${Number(id)}`, body });
		},
		async deleteWebhook({ id }) {
			await call({ method: 'DELETE', route: `/webhooks/${Number(id)}`, query: { force: 'true' } });
		},
		async *changedSince(time, topics) {
			// No list has both, and the cursor follows the second.
			if (topics.includes('order.deleted'))
				for await (const page of changedSince(ordersThatAre('trash'), time))
					yield { ...page, reached: undefined };
			yield* changedSince(ordersThatAre('any'), time);
		},
		async readRefund(order, id) {
			const route = `/orders/${Number(readField('id', {}, order))}/refunds`;
			for (let page = 1; ; page++) {
				const { found, hasMore } = await list(route, {}, page, true);
				const refund = found.find((one) => readField('id', {}, one) === id);
				if (refund) return { refund, at: timeAt(refund, 'date_created') };
				if (!hasMore || found.length === 0) return undefined;
			}
		},
		async search(number) {
			// An order's number is its id, unless a plugin gives it another.
			const id = /^#?(\d+)$/.exec(number)?.[1];
			const byId = id && (await requests.send({ method: 'GET', route: `/orders/${id}` }));
			if (byId && byId.status === 200 && textAt(byId.body, 'number') === id) return [byId.body];
			return (await list('/orders', { search: id ?? number }, 1)).found;
		},
		// No webhook has this id, and the key's rights are checked first.
		checkWriting: async () =>
			void (await requests.send({ method: 'POST', route: '/webhooks/0', body: {} })),
	};
}

export const wooCommerceConnection: Connection = {
	keys: [
		{
			name: 'consumerKey',
			label: 'Consumer Key',
			hint: 'From WooCommerce → Settings → Advanced → REST API, with the permission Read/Write',
		},
		{ name: 'consumerSecret', label: 'Consumer Secret', isSecret: true },
	],
	exampleUrl: 'https://shop.example',
	worksWithoutTls: true,
	fetches: 'orders',
	usualTopics: ['order', 'customer', 'product', 'coupon'].flatMap((resource) =>
		['created', 'updated', 'deleted'].map((event) => `${resource}.${event}`),
	),
	paidTopic: 'order.updated',
	deliversTo: ({ port }) => ['', '80', '443', '8080'].includes(port),
	takesSecret: true,
	open(client, keys) {
		if (!keys.consumerKey || !keys.consumerSecret)
			throw new ShopError('incomplete', 'the consumer key and secret');
		return openApi(new WooRequests(client, keys));
	},
};
