import { booksPart } from './books/part';
import { Backlog } from './deliveries/backlog';
import type { Database } from './drivers/database';
import { deliveriesPart } from './deliveries/part';
import { endpointsPart, connectionPart, receiversPart } from './endpoints/part';
import { healthPart } from './health/part';
import { journalPart } from './journal/part';
import { ordersPart } from './orders/part';
import { queriesPart } from './queries/part';
import { queuePart } from './queue/part';
import { upkeepPart } from './upkeep/part';
import { transactionsOn } from './transactions';

/** All that the rest of the package can do with an inbox, by part. A call resolves once it is on disk. */
export class Inbox {
	readonly deliveries: ReturnType<typeof deliveriesPart>;
	readonly orders: ReturnType<typeof ordersPart>;
	readonly books: ReturnType<typeof booksPart>;
	readonly queue: ReturnType<typeof queuePart>;
	readonly journal: ReturnType<typeof journalPart>;
	readonly endpoints: ReturnType<typeof endpointsPart>;
	readonly connection: ReturnType<typeof connectionPart>;
	readonly receivers: ReturnType<typeof receiversPart>;
	readonly health: ReturnType<typeof healthPart>;
	readonly queries: ReturnType<typeof queriesPart>;
	readonly upkeep: ReturnType<typeof upkeepPart>;

	constructor(private readonly db: Database) {
		const [transactions, backlog] = [transactionsOn(db), new Backlog()];
		this.deliveries = deliveriesPart(transactions, backlog);
		this.orders = ordersPart(transactions, backlog);
		this.books = booksPart(transactions);
		this.queue = queuePart(transactions);
		this.journal = journalPart(transactions);
		this.endpoints = endpointsPart(transactions);
		this.connection = connectionPart(transactions);
		this.receivers = receiversPart(transactions);
		this.health = healthPart(transactions);
		this.queries = queriesPart(transactions);
		this.upkeep = upkeepPart(transactions);
	}

	get location(): Pick<Database, 'kind' | 'location'> {
		return { kind: this.db.kind, location: this.db.location };
	}

	/** Removes what was deleted from the database's files too, as far as a client can. */
	async scrub(): Promise<void> {
		await this.db.scrub();
	}

	async close(): Promise<void> {
		await this.db.close();
	}
}
