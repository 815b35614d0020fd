// Answers as Stripe's documentation says: events with their ids, the newest first.
import {
	refundedOf,
	StandIn,
	totalOf,
	type Action,
	type Answer,
	type Message,
	type Order,
	type Request,
} from './standIn';

const KEY = 'rk_live_invented';
const CHECKOUT = 'checkout.session.completed';

export class Stripe extends StandIn {
	readonly sender = 'stripe';
	mayWrite = true;

	get credential(): Record<string, string> {
		return { shop: this.sender, url: this.url, apiKey: KEY };
	}

	isListing = ({ path }: Request): boolean => path === '/v1/events';

	switchOff(): void {
		for (const hook of this.hooks) hook.status = 'disabled';
	}

	messagesFor(order: Order, action: Action): Message[] {
		const events = this.eventsOf(order);
		const sent = action === 'place' ? events : action === 'refund' ? events.slice(-1) : [];
		return sent.map((content) => ({ topic: content.type, content, headers: {} }));
	}

	protected answer({ method, path, query, headers, body }: Request): Answer {
		if (headers.authorization !== `Bearer ${KEY}`)
			return { status: 401, body: { error: { message: 'Invalid API Key' } } };
		if (method === 'POST') {
			if (!this.mayWrite) return { status: 403, body: { error: { message: 'No permission' } } };
			const hook = this.hooks.find(({ id }) => path.endsWith(`/we_${id}`));
			for (const [name, value] of new URLSearchParams(body)) {
				const key = /^metadata\[(\w+)\]$/.exec(name)?.[1];
				if (hook && key) hook.metadata = { ...hook.metadata, [key]: value };
				if (hook && name === 'disabled') hook.status = value === 'true' ? 'disabled' : 'active';
			}
			return {};
		}
		if (path === '/v1/webhook_endpoints') {
			const data = this.hooks.map(({ id, address, topic, status, metadata = {} }) => ({
				id: `we_${id}`,
				url: address,
				enabled_events: topic.split(' '),
				metadata,
				status: status === 'active' ? 'enabled' : 'disabled',
			}));
			return { body: { data, has_more: false } };
		}
		if (path === '/v1/checkout/sessions') {
			const sought = this.orders.filter(({ id }) => `pi_${id}` === query.get('payment_intent'));
			return {
				body: { data: sought.map((order) => this.eventsOf(order)[0].data.object), has_more: false },
			};
		}
		const all = this.orders
			.flatMap((order) => this.eventsOf(order))
			.filter(
				({ type, created }) =>
					created >= Number(query.get('created[gte]')) && query.getAll('types[]').includes(type),
			)
			.sort((a, b) => a.created - b.created)
			.reverse();
		const start = all.findIndex(({ id }) => id === query.get('starting_after')) + 1;
		return { body: { data: all.slice(start, start + 100), has_more: all.length > start + 100 } };
	}

	private eventsOf(
		order: Order,
	): Array<{ id: string; type: string; created: number; data: { object: object } }> {
		const { id, createdAt, refunds } = order;
		const payment = { created: createdAt / 1000, currency: 'eur', amount: 100 * totalOf(order) };
		const common = { object: 'event', livemode: true, created: createdAt / 1000 };
		const session = {
			id: `cs_${id}`,
			object: 'checkout.session',
			payment_intent: `pi_${id}`,
			client_reference_id: String(id),
			...payment,
		};
		return [
			{ ...common, id: `evt_${id}`, type: CHECKOUT, data: { object: session } },
			{
				...common,
				id: `evt_pi_${id}`,
				type: 'payment_intent.succeeded',
				data: { object: { id: `pi_${id}`, ...payment } },
			},
			...refunds.map(({ id: refundId, at }, nth) => {
				const [before, after] = [nth, nth + 1].map((count) => ({
					amount_refunded: 100 * refundedOf({ ...order, refunds: refunds.slice(0, count) }),
				}));
				const object = { id: `ch_${id}`, payment_intent: `pi_${id}`, ...payment, ...after };
				const data = { object, previous_attributes: before };
				return {
					...common,
					id: `evt_re_${refundId}`,
					type: 'charge.refunded',
					created: at / 1000,
					data,
				};
			}),
		];
	}
}
