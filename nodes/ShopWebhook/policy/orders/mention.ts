// Which order an event is about, and whether only one such event may run for it.
import type { Happening } from '../../model/ledger';
import type { Mention, OrderNaming, OrderRules, OrderState } from '../../model/order';
import { senderOf } from '../../senders';
import { usualCreationTime } from '../../senders/unknown';
import type { Json } from '../../verify/body';
import { firstValue } from '../../verify/fields';
import { fitsPattern, route } from '../outputs';
import type { IntakeSettings } from '../settings';
import { happeningOf } from './ledger';
import { shopIn } from './shops';
import { summarize } from './summary';

export interface EventContent {
	name: string;
	test: boolean | number;
	body: Json;
	headers: Record<string, string>;
}

export function orderRules(settings: IntakeSettings, sender: string): OrderRules {
	const { orderNumberFields, oncePerOrder, opensWhen, keepKeysDays } = settings;
	const outputOf = (name: string): string | undefined =>
		settings.outputs[route(settings, { name, test: false }) ?? -1]?.pattern;
	const naming = { sender, numberFields: orderNumberFields, oncePerOrder };
	return { ...naming, opensWhen, keepKeysDays, outputOf };
}

/** Whether any event can be told to be of one order or another. */
export const tellsOrders = ({ sender, numberFields }: OrderNaming): boolean =>
	senderOf(sender).orders.read !== undefined || numberFields.length > 0;

// Any other event's total may be that of a refund, or of one line.
const UPDATES_ORDER = /orders?[./_]?(updated?|edited|changed)$/i;

/** For a sender whose bodies are not known: what stands in the usual places. */
function usualState(name: string, body: Json, sender: string): OrderState & { id?: string } {
	const hasWholeOrder = senderOf(sender).orders.opens.test(name) || UPDATES_ORDER.test(name);
	const total = hasWholeOrder ? summarize(body).total : undefined;
	return { createdAt: usualCreationTime(body), ...(total && { total }) };
}

export function mentionIn(
	{ name, test, body, headers }: EventContent,
	{ sender, numberFields }: OrderNaming,
): Mention {
	const { read } = senderOf(sender).orders;
	const shown = read ? read(name, body) : usualState(name, body, sender);
	if (!shown || test) return { shop: test ? '' : shopIn(sender, headers), ids: [] };
	const { id, ...state } = shown;
	const number = firstValue(body, numberFields, headers)?.trim();
	const ids = [id && `id ${id}`, number && `number ${number}`].flatMap((one) => one || []);
	return { ...state, shop: shopIn(sender, headers), ids };
}

/** What only one event of its order may run for. A list with the opening event in it names its equals. */
export function onceAs(
	name: string,
	{ sender, oncePerOrder }: OrderNaming,
	{ announces }: Partial<Mention> = {},
): Happening | null {
	const { opens, openingEvent } = senderOf(sender).orders;
	if (opens.test(name)) return 'opening';
	if (!oncePerOrder.some((pattern) => fitsPattern(pattern, name)))
		return announces ? happeningOf(announces) : null;
	const hasOpening = oncePerOrder.some(
		(line) => opens.test(line) || fitsPattern(line, openingEvent),
	);
	return hasOpening ? 'opening' : 'listed';
}
