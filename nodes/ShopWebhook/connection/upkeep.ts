// Brings the shop's webhooks into line with the wired outputs.
import { revivedWarning } from '../messages/connection';
import type { ConnectionState, KeptWebhook, Webhook } from '../model/connection';
import type { Warning } from '../model/warning';
import { planWebhook, type Wanted } from '../policy/connection/webhooks';
import { ShopError } from '../senders/api';
import type { Credential } from '../verify/credential';
import type { Shop } from './shop';

export interface Upkeep {
	shop: Shop;
	wanted: Wanted;
	credential: Credential;
	/** It is changed as the work goes on. */
	kept: Record<string, KeptWebhook>;
}

export interface Kept {
	webhooks: ConnectionState['webhooks'];
	warning?: Warning;
	/** The first thing that went wrong. */
	error?: unknown;
}

/** A webhook whose every delivery would be refused is worse than none. */
function refuseIfPointless({ shop, credential }: Upkeep): void {
	if (credential.authentication !== 'none') throw new ShopError('extraAuthentication');
	if (!credential.secret) throw new ShopError('noSecret');
	const signsWith = shop.keys[shop.connection.signsWithKey ?? ''];
	if (signsWith && ![credential.secret, credential.previousSecret].includes(signsWith))
		throw new ShopError('otherSecret');
}

/** Gives the state that the topic's webhook then has. */
async function keepUp(
	upkeep: Upkeep,
	topic: string,
	ours: Webhook[],
): Promise<Kept['webhooks'][number]['state']> {
	const { shop, wanted, credential, kept } = upkeep;
	const { api } = shop;
	const { address, secretMark, me } = wanted;
	const target = { address, secret: credential.secret };
	const plan = planWebhook(ours, kept, wanted);
	if (plan.action === 'create') {
		if (!api.createWebhook) return 'missing';
		refuseIfPointless(upkeep);
		kept[await api.createWebhook(topic, target)] = { address, secretMark, madeBy: me };
		return 'active';
	}
	const { webhook } = plan;
	if (plan.action !== 'keep' && api.updateWebhook) {
		refuseIfPointless(upkeep);
		await api.updateWebhook(webhook, target);
		if (webhook.state === 'disabled') webhook.state = 'active';
	}
	// A crash can come between making one and noting it.
	kept[webhook.id] = {
		address,
		secretMark,
		madeBy: kept[webhook.id]?.madeBy ?? (webhook.hasOurName ? me : undefined),
	};
	for (const double of plan.doubles) await api.deleteWebhook?.(double);
	return webhook.state;
}

/** `before` is how they stood after the last round. One topic that is refused keeps no other from being made. */
export async function keepWebhooksUp(
	upkeep: Upkeep,
	topics: string[],
	ours: Webhook[],
	before: Kept['webhooks'],
): Promise<Kept> {
	const { listsTopicAs = String } = upkeep.shop.connection;
	const result: Kept = { webhooks: [] };
	const revived: string[] = [];
	for (const topic of topics) {
		const own = ours.filter((webhook) =>
			webhook.topics.some((one) => one === '*' || one === listsTopicAs(topic)),
		);
		const wasActive = own.some(({ state }) => state === 'active');
		const wasThere =
			own.length > 0 || before.some((hook) => hook.topic === topic && hook.state !== 'missing');
		const state = await keepUp(upkeep, topic, own).catch((error: unknown) => {
			result.error ??= error;
			return wasActive ? 'active' : (own[0]?.state ?? 'missing');
		});
		if (state === 'active' && !wasActive && wasThere) revived.push(topic);
		result.webhooks.push({ topic, state });
	}
	return { ...result, warning: revived.length > 0 ? revivedWarning(revived) : undefined };
}
