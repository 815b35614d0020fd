import type { Webhook } from '../../model/connection';
import { textAt, valueAt, type Json } from '../../verify/body';
import {
	accepted,
	listIn,
	sameAddress,
	ShopError,
	withQuery,
	type Connection,
	type ShopAnswer,
	type ShopApi,
	type ShopClient,
	type ShopPage,
} from '../api';
import { firstTime } from '../times';

const MAX_TYPES = 20;

type Listed = { found: Json[]; next?: string };

const toWebhook = (endpoint: Json): Webhook => ({
	id: textAt(endpoint, 'id'),
	address: textAt(endpoint, 'url'),
	topics: listIn(valueAt(endpoint, 'enabled_events')).map(String),
	state: textAt(endpoint, 'status') === 'enabled' ? 'active' : 'disabled',
});

const oldestFirst = ({ found }: Listed): ShopPage => ({
	found: found.toReversed(),
	reached: firstTime(found, ['0.created']),
});

/** Stripe lists the newest first, but a refund must not run before its checkout. So it is read twice. */
async function* eventsInTurn(read: (after?: string) => Promise<Listed>): AsyncGenerator<ShopPage> {
	// New events would shift the first page, so that one is kept.
	const newest = await read();
	const cursors: string[] = [];
	let oldest = newest;
	while (oldest.next) {
		cursors.push(oldest.next);
		oldest = await read(oldest.next);
	}
	if (cursors.pop()) yield oldestFirst(oldest);
	for (const cursor of cursors.reverse()) yield oldestFirst(await read(cursor));
	yield oldestFirst(newest);
}

function openApi(client: ShopClient, apiKey: string): ShopApi {
	const headers = { Authorization: `Bearer ${apiKey}` };
	const get = async (route: string, query: string[][] = []): Promise<ShopAnswer> =>
		await client.send(() => ({
			method: 'GET',
			url: withQuery(`${client.baseUrl}/v1/${route}`, query),
			headers,
		}));

	async function list(route: string, query: string[][], after?: string): Promise<Listed> {
		const paging = [['limit', '100'], ...(after ? [['starting_after', after]] : [])];
		const { body } = accepted(
			await get(route, [...query, ...paging]),
			`the right to read ${route}`,
		);
		const found = listIn(valueAt(body, 'data'));
		if (valueAt(body, 'has_more') !== true) return { found };
		if (found.length === 0) throw new ShopError('partial');
		return { found, next: textAt(found[found.length - 1], 'id') };
	}

	async function allEndpoints(): Promise<Json[]> {
		const endpoints: Json[] = [];
		for (let page: Listed | undefined; !page || page.next; endpoints.push(...page.found))
			page = await list('webhook_endpoints', [], page?.next);
		return endpoints;
	}

	return {
		listWebhooks: async () => (await allEndpoints()).map(toWebhook),
		// It stands in the metadata of the webhook's endpoint.
		async openCounter(label, { address }) {
			const [endpoints, key] = [await allEndpoints(), `n8n_${label}`];
			const counterOf = (endpoint: Json): string => textAt(endpoint, `metadata.${key}`);
			const carrier =
				endpoints.find(counterOf) ??
				endpoints.find((endpoint) => sameAddress(textAt(endpoint, 'url'), address));
			return {
				found: endpoints.map(counterOf),
				async write(text) {
					if (!carrier) throw new ShopError('noWebhook');
					const answer = await client.send(() => ({
						method: 'POST',
						url: `${client.baseUrl}/v1/webhook_endpoints/${encodeURIComponent(textAt(carrier, 'id'))}`,
						headers: { ...headers, 'Content-Type': 'application/x-www-form-urlencoded' },
						body: new URLSearchParams({ [`metadata[${key}]`]: text }).toString(),
					}));
					accepted(answer, 'the right to write webhook_endpoints');
				},
			};
		},
		countersElsewhere: async (address) =>
			(await allEndpoints())
				.filter((endpoint) => !sameAddress(textAt(endpoint, 'url'), address))
				.flatMap((endpoint) => Object.keys(valueAt(endpoint, 'metadata') ?? {}))
				.flatMap((key) => /^n8n_([\da-z]{6}\d+)$/i.exec(key)?.[1] ?? []),
		changedSince(time, topics) {
			const isFew = topics.length <= MAX_TYPES;
			const types = isFew ? topics.map((topic) => ['types[]', topic]) : [];
			const query = [['created[gte]', String(Math.floor(time / 1000))], ...types];
			return eventsInTurn(async (after) => await list('events', query, after));
		},
		// Stripe finds a checkout only by its own id, or by its payment's.
		async search(id) {
			if (/^pi_\w+$/.test(id))
				return (await list('checkout/sessions', [['payment_intent', id]])).found;
			const answer = /^cs_\w+$/.test(id) && (await get(`checkout/sessions/${id}`));
			return answer && answer.status !== 404
				? [accepted(answer, 'the right to read checkout/sessions').body]
				: [];
		},
	};
}

export const stripeConnection: Connection = {
	keys: [
		{
			name: 'apiKey',
			label: 'API Key',
			hint: 'A restricted key that may read Events and Checkout Sessions, and write Webhook Endpoints',
			isSecret: true,
		},
	],
	exampleUrl: 'https://api.stripe.com',
	isUrlFixed: true,
	fetches: 'events',
	// Stripe rations reads.
	minFetchSeconds: 900,
	usualTopics: [],
	paidTopic: 'checkout.session.async_payment_succeeded',
	deliversTo: () => true,
	open(client, { apiKey }) {
		if (!apiKey) throw new ShopError('incomplete', 'the API key');
		return openApi(client, apiKey);
	},
};
