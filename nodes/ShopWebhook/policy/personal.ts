import type { AttemptRow, EventRow } from '../model/rows';
import type { Json } from '../verify/body';
import { storedBody } from './item';

/** An order's number may be shown anywhere. Order By Field can also be a customer's address. */
export const isReference = (orderValue: string): boolean => /^[\w#./-]*$/.test(orderValue);

const textsIn = (value: Json): string[] =>
	typeof value === 'object' ? Object.values(value ?? {}).flatMap(textsIn) : [String(value)];

/** Whether what is said of an event repeats part of its body, as an error message may. */
export function quotesBody({
	event,
	body,
	attempts,
}: {
	event: EventRow;
	body?: Uint8Array;
	attempts: AttemptRow[];
}): boolean {
	if (!isReference(event.orderValue ?? '')) return true;
	const said = attempts.map(({ cause, error }) => cause ?? error ?? '').join('');
	if (!body || !said) return false;
	return textsIn(storedBody(body)).some((text) => text.length > 4 && said.includes(text));
}
