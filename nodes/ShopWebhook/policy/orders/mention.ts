// Which order an event is about, and whether only one such event may run for it.
import type { Mention, OrderNaming, OrderRules, Slot } from '../../model/order';
import { senderOf } from '../../senders';
import { usualCreationTime } from '../../senders/unknown';
import type { Json } from '../../verify/body';
import { firstValue } from '../../verify/fields';
import { fitsPattern, route } from '../outputs';
import type { IntakeSettings } from '../settings';
import { shopIn } from './shops';

export interface EventContent {
	name: string;
	test: boolean | number;
	body: Json;
	headers: Record<string, string>;
}

export function orderRules(settings: IntakeSettings, sender: string): OrderRules {
	const { orderNumberFields, oncePerOrder, opensWhen, keepKeysDays } = settings;
	const opening = { name: senderOf(sender).orders.openingEvent, test: false };
	const hasOpeningOutput = route(settings, opening) !== undefined;
	const naming = { sender, numberFields: orderNumberFields, oncePerOrder };
	return { ...naming, opensWhen, keepKeysDays, hasOpeningOutput };
}

/** Whether any event can be told to be of one order or another. */
export const tellsOrders = ({ sender, numberFields }: OrderNaming): boolean =>
	senderOf(sender).orders.read !== undefined || numberFields.length > 0;

export function mentionIn(
	{ name, test, body, headers }: EventContent,
	{ sender, numberFields }: OrderNaming,
): Mention {
	const { read } = senderOf(sender).orders;
	const shown = read ? read(name, body) : { id: undefined, createdAt: usualCreationTime(body) };
	if (!shown || test) return { shop: '', ids: [] };
	const { id, ...state } = shown;
	const number = firstValue(body, numberFields, headers)?.trim();
	const ids = [id && `id ${id}`, number && `number ${number}`].flatMap((one) => one || []);
	return { ...state, shop: shopIn(sender, headers), ids };
}

/** A list that has the opening event in it names other events that stand for the same thing. */
export function slotOf(name: string, { sender, oncePerOrder }: OrderNaming): Slot | null {
	const { opens, openingEvent } = senderOf(sender).orders;
	if (opens.test(name)) return 'opening';
	if (!oncePerOrder.some((pattern) => fitsPattern(pattern, name))) return null;
	const hasOpening = oncePerOrder.some(
		(line) => opens.test(line) || fitsPattern(line, openingEvent),
	);
	return hasOpening ? 'opening' : 'listed';
}
