import type { Booking, Erp } from './erp';
import type { Execution } from './n8n';
import { deliver, dispatch, orderOf, SECRET, type Delivered, type Target } from './shop';
import type { Site } from './site';
import { sleep, until } from './wait';
import { nodeOf, type Credentials, type Node, type Parameters, type Workflow } from './workflows';

/** The fields of the Shop Webhook node's results that the harness itself reads. */
export interface Story extends Record<string, unknown> {
	idempotencyKey: string;
	status: string;
	attempts: Array<{
		outcome: string;
		executionId: string;
		checkpointMs: number;
		durationMs: number;
	}>;
}
type Counts = Record<'pending' | 'running' | 'waiting' | 'done' | 'failed' | 'ignored', number>;
type Alert = { workflow: { id: string } } & Partial<
	Record<'trigger' | 'execution', { error: { message?: string } }>
>;

/** Each question is an execution, at about 0.1 s of CPU. A state that lasts cannot be missed. */
const everLessOften = (waitedMs: number): number => Math.min(Math.max(waitedMs / 4, 1000), 3000);

/** One published trigger, with the shop that sends to it and the person who looks after it. */
export class Endpoint {
	id = '';
	url: string;
	credentials: Credentials = {};
	readonly trigger: Node;

	constructor(
		readonly site: Site,
		readonly path: string,
		readonly workflow: Workflow,
	) {
		this.url = `${(site.wayIn ?? site.n8n).url}/webhook/${path}`;
		[this.trigger] = workflow.nodes;
	}

	/** Publishes the workflow as it is now, with these options added to the trigger. */
	async publish(settings?: Parameters): Promise<void> {
		const { n8n } = this.site;
		Object.assign(this.trigger.parameters.settings as object, settings);
		this.id = await n8n.publish(this.workflow, this.id || undefined);
		await until(() => n8n.isLive(String(this.trigger.parameters.path)));
		// The receiver reads the inbox once a second.
		if (this.site.wayIn) await sleep(1100);
	}

	send = (
		key: string,
		event?: string,
		more?: object,
		target?: Partial<Target>,
	): Promise<Delivered> =>
		deliver({ url: this.url, secret: SECRET, ...target }, dispatch(key, event, more));

	node = (name: string): Node => nodeOf(this.workflow, name);
	step = (name: string): string => `${this.path}/${name}`;
	got = (name = '0'): Booking[] => this.site.erp.got(this.step(name));
	keys = (name?: string): unknown[] => this.got(name).map((item) => item.idempotencyKey);
	executions = (): Promise<Execution[]> => this.site.n8n.executions(this.id);
	logged = (): Parameters[] =>
		(this.site.wayIn ?? this.site.n8n).deliveryLog().filter((line) => line.endpoint === this.path);

	/** The messages that reached the error workflow and contain `text`. */
	alerts(text = ''): string[] {
		return (this.site.erp.got('alerts') as unknown as Alert[])
			.filter((alert) => alert.workflow.id === this.id)
			.map((alert) => (alert.trigger ?? alert.execution)?.error.message ?? '')
			.filter((message) => message.includes(text));
	}

	operate = <Item = Story>(parameters: Parameters): Promise<Item[]> =>
		this.site.operate(this.credentials, parameters);
	events = (filters = {}, more = {}): Promise<Story[]> =>
		this.operate({ operation: 'getAll', returnAll: true, filters, ...more });
	deliveries = (filters = {}, more = {}): Promise<Story[]> =>
		this.events(filters, { resource: 'delivery', ...more });
	byKey = async (operation: string, idempotencyKey: string, more?: Parameters): Promise<Story> =>
		(await this.operate({ operation, idempotencyKey, ...more }))[0];
	onEndpoint = async <Item>(operation: string, more?: Parameters): Promise<Item> =>
		(await this.operate<Item>({ resource: 'endpoint', operation, ...more }))[0];
	health = (): Promise<{ counts: Counts }> => this.onEndpoint('getHealth');

	/** Waits until the event has this status, or passes this check, and returns its story. */
	async reaches(
		key: string,
		goal: string | ((story: Story) => unknown),
		timeoutMs = 180_000,
	): Promise<Story> {
		let event: Story | undefined;
		const reached = async (): Promise<Story | false> => {
			event = await this.byKey('get', key);
			return (typeof goal === 'string' ? event.status === goal : !!goal(event)) && event;
		};
		const everyMs = goal === 'done' || goal === 'failed' ? everLessOften : 1000;
		return await until(reached, timeoutMs, everyMs).catch((cause: unknown) => {
			throw new Error(`${key} is not ${goal}: ${JSON.stringify(event, null, 1)}`, { cause });
		});
	}

	/** Waits until an attempt has failed and the event is due again. */
	stumbles = (key: string): Promise<Story> =>
		this.reaches(
			key,
			({ status, attempts }) => status === 'pending' && attempts.at(-1)?.outcome === 'failed',
		);

	/** Waits until each open event has stumbled, also one that is running just now. */
	async allStumble(): Promise<void> {
		for (const { status, idempotencyKey } of await this.events())
			if (status === 'pending' || status === 'running') await this.stumbles(idempotencyKey);
	}

	/** Waits until nothing is pending or running, and returns the counts. */
	async drained(timeoutMs = 400_000): Promise<Counts> {
		let health: { counts: Counts } | undefined;
		const idle = async (): Promise<Counts | false> => {
			const { counts } = (health = await this.health());
			return counts.pending + counts.running === 0 && counts;
		};
		return await until(idle, timeoutMs, everLessOften).catch((cause: unknown) => {
			throw new Error(`${this.path} did not drain: ${JSON.stringify(health)}`, { cause });
		});
	}
}

/** An example workflow, in front of an ERP of its own. */
export class OrderEndpoint extends Endpoint {
	constructor(
		site: Site,
		path: string,
		workflow: Workflow,
		readonly erp: Erp,
	) {
		super(site, path, workflow);
	}

	order = (number: string, lines = 5, email?: string): Promise<Delivered> =>
		this.send(number, 'order.created', orderOf(number, lines, email));

	/** What the ERP has booked of this order. */
	booked(number: string): { orders: number; lines: unknown[] } {
		const orders = this.erp.got('orders').filter((order) => order.number === number);
		const lines = this.erp
			.got('order-lines')
			.filter((line) => orders.some(({ erpId }) => erpId === line.orderId));
		return { orders: orders.length, lines: lines.map(({ sku }) => sku) };
	}
}
