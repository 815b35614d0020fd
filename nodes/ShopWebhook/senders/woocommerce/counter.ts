// The counter stands at the end of a webhook's name. A new name changes nothing else of it.
import { textAt, type Json } from '../../verify/body';
import { readField } from '../../verify/fields';
import { sameAddress, ShopError, type ShopApi, type ShopCounter } from '../api';
import type { WooRequest } from './requests';

export const NAME = 'n8n Shop Webhook';
/** Where the shop cannot deliver, a paused webhook for an action that never happens carries it. */
export const COUNTER_TOPIC = 'action.woocommerce_n8n_counter';

const COUNTER = / \[(\w+) ([\w-]+)\]$/;

const counterOf = (webhook: Json): string[] => COUNTER.exec(textAt(webhook, 'name')) ?? [];
const goesTo = (webhook: Json, address: string): boolean =>
	sameAddress(textAt(webhook, 'delivery_url'), address);

export const labelsElsewhere = (webhooks: Json[], address: string): string[] =>
	webhooks.filter((one) => !goesTo(one, address)).flatMap((one) => counterOf(one)[1] ?? []);

export function counterIn(
	webhooks: Json[],
	label: string,
	{ address, mayCreate }: Parameters<ShopApi['openCounter']>[1],
	call: (request: WooRequest) => Promise<Json>,
): ShopCounter {
	const carriers = webhooks.filter((webhook) => counterOf(webhook)[1] === label);
	const carrier = carriers[0] ?? webhooks.find((one) => goesTo(one, address));
	return {
		found: carriers.map((webhook) => counterOf(webhook)[2]),
		async write(text) {
			const given = textAt(carrier ?? null, 'name').replace(COUNTER, '') || `${NAME}: counter`;
			const name = `${given} [${label} ${text}]`;
			if (carrier) {
				const route = `/webhooks/${Number(readField('id', {}, carrier))}`;
				return void (await call({ method: 'PUT', route, body: { name } }));
			}
			if (!mayCreate) throw new ShopError('partial');
			const body = { name, topic: COUNTER_TOPIC, status: 'paused', delivery_url: address };
			await call({ method: 'POST', route: '/webhooks', body });
		},
	};
}
