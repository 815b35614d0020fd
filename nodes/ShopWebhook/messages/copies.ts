// What is told of a copy of n8n, of a workflow, or of the shop.
import { clip, quote } from '../basics/text';
import { DAY_MS } from '../basics/time';
import type { ShopTrouble } from '../model/connection';
import type { Question } from '../model/copies';
import type { Warning } from '../model/warning';
import { describeShopTrouble } from './connection';

const ANSWER = 'in the dashboard, or with Endpoint: Answer in the Shop Webhook node';

export function describeQuestion(question: Question): string {
	switch (question.kind) {
		case 'newAddress':
			return `This n8n has started under ${quote(question.to)}, but its trigger last ran under ${quote(question.from)}. It may be a copy, so it leaves the shop alone, and holds the events that were open. Deliveries that reach it run. What to do: If n8n has moved here, stop the old one, and use Endpoint: Hand Over in the Shop Webhook node, or the dashboard. If this is a copy, do nothing.`;
		case 'sameShop':
			return `The endpoint ${quote(question.path)} of another workflow is connected to the same shop. Both would book each order, so nothing runs here yet, and nothing is lost. What to do: Say whether this workflow does a second job for the same orders, or replaces the other: ${ANSWER}.`;
		case 'otherN8n':
			return `Another n8n has taken this shop's orders. If it still does, both would book each order. So nothing runs here yet, and nothing is lost. What to do: Stop the other one, and say that n8n has moved here. Or say that this workflow does a second job for the same orders: ${ANSWER}.`;
		case 'secondShop':
			return `Orders come from ${quote(clip(question.shop))}, but this endpoint's shop is ${quote(clip(question.known))}. It may be a copy for testing, so they wait. What to do: Say whether the shop has moved, whether it is another shop, or whether to discard its orders: ${ANSWER}.`;
	}
}

export const questionWarning = (question: Question): Warning => ({
	kind: `${question.kind} ${'shop' in question ? clip(question.shop) : ''}`,
	message: describeQuestion(question),
	quietMs: DAY_MS,
});

export const BEHIND_COUNTER =
	'The counter that the trigger keeps at the shop is ahead of this inbox. So this n8n was put back to an earlier state, or a copy of it runs elsewhere. Processing is paused, and the orders that it may not know the end of are marked as failed. What to do: Make sure that only one n8n runs this workflow. Look each failed order up in the ERP, and answer its question. Then unpause the endpoint. If this n8n is the copy, unpublish the workflow.';

export const behindCounterWarning: Warning = {
	kind: 'behindCounter',
	message: BEHIND_COUNTER,
	quietMs: DAY_MS,
};

export const counterLostWarning: Warning = {
	kind: 'counterLost',
	message:
		'The counter that the trigger keeps at the shop was missing or had gone back, and is written again. That happens if the shop is restored from a backup, or its webhook is renamed or deleted. What to do: Nothing, if you know of that.',
	quietMs: DAY_MS,
};

export const noCounterWarning = (trouble: ShopTrouble): Warning => ({
	kind: 'noCounter',
	message: `The trigger cannot keep its counter at the shop. Orders run as usual, but it would not notice a copy of this n8n, or a snapshot that is put back. ${describeShopTrouble(trouble)}`,
	quietMs: 30 * DAY_MS,
});

export const SAME_ID =
	"The shop has sent another order with this order's id before, under another order key. It may have been restored from a backup, so that its numbers come again.";
