// Which outputs would hear of an event, as far as the inbox knows. Only an execution sees the wires
// as they are now, so what can wait for that is left to it.
import { remembering } from '../../basics/maps';
import { wholeSecond } from '../../basics/time';
import type { ConnectionState } from '../../model/connection';
import type { OrderRules } from '../../model/order';
import type { EndpointRow } from '../../model/rows';
import type { LifeEvent } from '../../senders/sender';
import type { Output } from '../outputs';
import { leadsToAStep, type Wiring } from '../wiring';

export type Published = Pick<
	EndpointRow,
	'wiringSeen' | 'outputsSince' | 'connects' | 'connection' | 'trackedSince' | 'ledgerSince'
>;

/** By an output's pattern: since when it has been there, or last got a wire. */
type Since = Record<string, number>;

// These change seldom, and every delivery needs them.
const parsed = remembering((json) => JSON.parse(json) as unknown);
const read = <Value>(json: string | null): Value | undefined =>
	json === null ? undefined : (parsed(json) as Value);

const isWiredIn = (wiring: Wiring | undefined, pattern: string): boolean =>
	leadsToAStep(wiring?.outputs.find((output) => output.pattern === pattern));

export function sinceAfterPublishing(json: string | null, outputs: Output[], now: number): string {
	const before = new Map(Object.entries(read<Since>(json) ?? {}));
	const patterns = outputs.flatMap(({ pattern }) => pattern || []);
	return JSON.stringify(Object.fromEntries(patterns.map((one) => [one, before.get(one) ?? now])));
}

export function sinceAfterWiring(endpoint: Published, seen: Wiring, now: number): string {
	const before = read<Wiring>(endpoint.wiringSeen);
	const entries = Object.entries(read<Since>(endpoint.outputsSince) ?? {});
	const isNew = (pattern: string): boolean =>
		!isWiredIn(before, pattern) && isWiredIn(seen, pattern);
	return JSON.stringify(
		Object.fromEntries(entries.map(([pattern, since]) => [pattern, isNew(pattern) ? now : since])),
	);
}

export class Audience {
	constructor(
		private readonly rules: OrderRules,
		private readonly endpoint: Published,
	) {}

	get connection(): ConnectionState | undefined {
		return this.endpoint.connects ? read(this.endpoint.connection) : undefined;
	}

	/** Before this, nothing was kept of what happens to an order. */
	get began(): number {
		return wholeSecond(Math.max(this.endpoint.trackedSince, this.endpoint.ledgerSince));
	}

	isWired(name: string): boolean {
		const pattern = this.rules.outputOf(name);
		return pattern !== undefined && isWiredIn(read(this.endpoint.wiringSeen), pattern);
	}

	/** Whether to make such an event. More events than a workflow expects could each book the order. */
	asksFor({ name, isOurs }: LifeEvent): boolean {
		const pattern = this.rules.outputOf(name);
		if (isOurs) return pattern === name;
		const isSubscribed = this.connection?.webhooks.some(({ topic }) => topic === name) ?? false;
		return this.isWired(name) && (pattern !== '*' || isSubscribed);
	}

	since(name: string): number {
		const pattern = this.rules.outputOf(name) ?? '';
		const all = read<Since>(this.endpoint.outputsSince) ?? {};
		return Object.hasOwn(all, pattern) ? wholeSecond(all[pattern]) : this.began;
	}
}
