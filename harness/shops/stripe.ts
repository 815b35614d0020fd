// Answers as Stripe's documentation says: events with their ids, the newest first.
import { StandIn, type Answer, type Order, type Request } from './standIn';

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

	protected async announce(order: Order): Promise<void> {
		for (const event of this.eventsOf(order)) await this.deliver(event.type, event, {});
	}

	protected answer({ method, path, query, headers, body }: Request): Answer {
		if (headers.authorization !== `Bearer ${KEY}`)
			return { status: 401, body: { error: { message: 'Invalid API Key' } } };
		if (method === 'POST') {
			if (!this.mayWrite) return { status: 403, body: { error: { message: 'No permission' } } };
			for (const hook of this.hooks)
				if (path.endsWith(`/we_${hook.id}`) && body === 'disabled=false') hook.status = 'active';
			return {};
		}
		if (path === '/v1/webhook_endpoints') {
			const data = this.hooks.map(({ id, address, topic, status }) => ({
				id: `we_${id}`,
				url: address,
				enabled_events: [topic],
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

	private eventsOf({
		id,
		createdAt,
	}: Order): Array<{ id: string; type: string; created: number; data: { object: object } }> {
		const common = { object: 'event', livemode: true, created: createdAt / 1000 };
		const session = {
			id: `cs_${id}`,
			object: 'checkout.session',
			payment_intent: `pi_${id}`,
			client_reference_id: String(id),
			created: createdAt / 1000,
		};
		return [
			{ ...common, id: `evt_${id}`, type: CHECKOUT, data: { object: session } },
			{
				...common,
				id: `evt_pi_${id}`,
				type: 'payment_intent.succeeded',
				data: { object: { id: `pi_${id}` } },
			},
		];
	}
}
