// Which webhooks the shop should have for us, and what is to be done about those that it has.
import type { KeptWebhook, Webhook } from '../../model/connection';
import { sameAddress, type Connection } from '../../senders/api';
import type { Orders } from '../../senders/sender';
import { fitsPattern, route } from '../outputs';
import type { Settings } from '../settings';
import { leadsToAStep, type Wiring } from '../wiring';

export interface Wanted {
	address: string;
	/** Left out where the shop has a secret of its own. */
	secretMark?: string;
	/** The code of this n8n. */
	me: string;
}

export type WebhookPlan =
	| { action: 'create' }
	/** `doubles` are ours too, and one too many. */
	| { action: 'keep' | 'update' | 'revive'; webhook: Webhook; doubles: Webhook[] };

/** A copy of n8n has the same memory, and must not move the original's webhooks to itself. */
export function isOurs(
	webhook: Webhook,
	kept: KeptWebhook | undefined,
	{ address, me }: Wanted,
): boolean {
	return (
		sameAddress(webhook.address, address) ||
		(kept !== undefined &&
			(kept.madeBy === me || kept.isHandedOver === true) &&
			sameAddress(webhook.address, kept.address))
	);
}

/**
 * An output for any event asks only for orders, and for what a person has subscribed to: more
 * events than the workflow expects could each book the order.
 */
export function neededTopics(
	{ connection, orders }: { connection: Connection; orders: Orders },
	settings: Settings,
	wiring: Wiring | undefined,
	ours: Webhook[],
): string[] {
	const isWired = (name: string): boolean => {
		const output = route(settings, { name, test: false });
		return output !== undefined && leadsToAStep(wiring?.outputs[output]);
	};
	const patterns = settings.outputs.flatMap(({ pattern }) =>
		pattern && pattern !== '*' ? pattern : [],
	);
	const { usualTopics, paidTopic, listsTopicAs } = connection;
	const subscribed = ours.flatMap(({ topics }) => topics);
	const candidates = [
		orders.openingEvent,
		...patterns,
		...usualTopics.filter((topic) => patterns.some((pattern) => fitsPattern(pattern, topic))),
		...(listsTopicAs
			? usualTopics.filter((topic) => subscribed.includes(listsTopicAs(topic)))
			: subscribed),
	];
	const made = Object.values(orders.life ?? {}).flatMap(({ name, isOurs }) => (isOurs ? name : []));
	const needed = candidates
		.filter((name) => !name.includes('*') && isWired(name))
		// The shop has no such topic. These events are made from its updates.
		.map((name) => (made.includes(name) ? (orders.updateEvent ?? name) : name));
	if (settings.opensWhen === 'paid' && needed.includes(orders.openingEvent)) needed.push(paidTopic);
	return [...new Set(needed)];
}

/** `ours` are those for one topic. */
export function planWebhook(
	ours: Webhook[],
	kept: Record<string, KeptWebhook>,
	wanted: Wanted,
): WebhookPlan {
	const rank = ({ state, address }: Webhook): number =>
		2 * ['active', 'paused', 'disabled'].indexOf(state) +
		Number(!sameAddress(address, wanted.address));
	const [webhook, ...others] = [...ours].sort((a, b) => rank(a) - rank(b));
	if (!webhook) return { action: 'create' };
	const isRight =
		sameAddress(webhook.address, wanted.address) &&
		kept[webhook.id]?.secretMark === wanted.secretMark;
	const doubles = others.filter(({ hasOurName, state }) => hasOurName && state !== 'paused');
	if (webhook.state === 'paused' && isRight) return { action: 'keep', webhook, doubles: [] };
	if (webhook.state === 'paused') return { action: 'update', webhook, doubles: [] };
	if (webhook.state === 'disabled') return { action: 'revive', webhook, doubles };
	return { action: isRight ? 'keep' : 'update', webhook, doubles };
}
