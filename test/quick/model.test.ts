import fc from 'fast-check';

import { Attempt } from '../../nodes/ShopWebhook/dispatch/attempt';
import { Dispatcher } from '../../nodes/ShopWebhook/dispatch/dispatcher';
import { Housekeeper } from '../../nodes/ShopWebhook/dispatch/housekeeper';
import { toSettings } from '../../nodes/ShopWebhook/endpoint/settings';
import { sql } from '../../nodes/ShopWebhook/inbox/sql';
import { store } from '../../nodes/ShopWebhook/inbox/store';
import { arrival, REF, sqliteInboxes, T0 } from '../support/inbox';

const openInbox = sqliteInboxes();
const SLOTS = 3;
const settings = toSettings({}, { concurrency: SLOTS });
const steps = { trigger: 'Trigger', repeatable: [], nesting: [] };
const ok = [{ executionStatus: 'success' }];
const bad = [{ executionStatus: 'error', error: {} }];
const record = (runData, failedStep?) => ({
	resultData: { runData, lastNodeExecuted: failedStep, error: failedStep && { message: 'down' } },
	executionData: {
		nodeExecutionStack:
			Object.keys(runData).length > 0 ? [] : [{ node: { name: 'Trigger' }, data: {} }],
	},
});
const ENDINGS = {
	success: record({ Trigger: ok, Charge: ok, Mail: ok }),
	chargeFails: record({ Trigger: ok, Charge: bad }, 'Charge'),
	mailFails: record({ Trigger: ok, Charge: ok, Mail: bad }, 'Mail'),
};

/** The real inbox, dispatcher and attempts, with a model of n8n running Charge, then Mail. */
class World {
	db = openInbox();
	now = T0;
	down = false;
	queued = [];
	running = [];
	aborted = [];
	records = new Map();
	acknowledged = new Set();
	charges = [];
	successes = new Set();
	announcements = [];
	crashes = 0;

	host = {
		ref: REF,
		settings,
		steps,
		memory: {},
		now: () => this.now,
		open: async () => (this.down ? Promise.reject(new Error('outage')) : this.db),
		former: () => undefined,
		wake: () => {},
		announce: (message) => this.announcements.push(message),
		readRecord: async (id) => this.records.get(id),
		emit: (emission) =>
			new Promise((resolve, reject) => this.queued.push({ emission, resolve, reject })),
	};

	async boot() {
		this.dispatcher = new Dispatcher(this.host);
		this.housekeeper = new Housekeeper(this.host);
		await this.housekeeper.bind();
	}

	async deliver(n) {
		const key = `k${n}`;
		const orderValue = n % 3 ? `order${n % 4}` : undefined;
		const verdict = await store(
			await this.host.open(),
			REF,
			arrival(key, { receivedAt: this.now, orderValue }),
			1e6,
		);
		expect(verdict).toBe(this.acknowledged.has(key) ? 'duplicate' : 'stored');
		this.acknowledged.add(key);
	}

	async poll() {
		await this.dispatcher.step();
		await this.housekeeper.announce();
	}

	async start(n) {
		const [run] = this.queued.splice(n % this.queued.length, 1);
		if (!run) return;
		run.id = String(this.records.size + 1);
		this.records.set(run.id, record({}));
		run.attempt = new Attempt(this.host, {
			...run.emission,
			executionId: run.id,
			workflowId: 'w1',
		});
		const admission = await run.attempt.begin().catch(() => undefined);
		if (admission?.kind !== 'admitted')
			return run.resolve({ status: admission ? 'success' : 'error' });
		run.event = admission.event;
		this.running.push(run);
	}

	async finish(n, how = 'success', reported = true) {
		const [run] = this.running.splice(n % this.running.length, 1);
		if (!run) return;
		if (how !== 'chargeFails') this.charges.push(run.event.key);
		if (how === 'success') this.successes.add(run.event.key);
		if (how === 'stopped') {
			run.attempt.onCancelled();
			if (reported) run.reject({ reason: 'manual' });
		} else {
			this.records.set(run.id, ENDINGS[how]);
			run.attempt.onFinished();
			if (reported)
				run.resolve({ status: how === 'success' ? 'success' : 'error', data: ENDINGS[how] });
		}
		await run.attempt.beat();
	}

	/** n8n saves nothing. Only its report, or else the attempt itself, tells that the run is over. */
	async abort(n) {
		const [run] = this.running.splice(n % this.running.length, 1);
		if (!run) return;
		this.charges.push(run.event.key);
		this.aborted.push(run);
		if (run.orphaned) run.attempt.onFinished();
		run.resolve({ status: 'error', data: record({}) });
	}

	/** Runs in flight have charged and leave no trace. Queued ones resume, without their promise. */
	async crash(queueLost) {
		this.crashes++;
		this.aborted = [];
		this.charges.push(...this.running.splice(0).map((run) => run.event.key));
		this.queued = queueLost
			? []
			: this.queued.map((run) => ({ ...run, orphaned: true, resolve() {}, reject() {} }));
		await this.db.close();
		this.down = false;
		await this.boot();
	}

	async passTime(ms, beating = true) {
		this.now += ms;
		for (const run of beating ? [...this.running, ...this.aborted] : []) {
			if (!run.silent) run.silent = !(await run.attempt.beat());
		}
	}

	events = () => this.db.transaction((tx) => tx.query(sql`SELECT * FROM events`));

	async checkPromise() {
		const events = await this.events();
		expect(events.map(({ key }) => key).sort()).toEqual([...this.acknowledged].sort());
		expect(this.charges).toEqual([...new Set(this.charges)]);
		expect(
			events.filter(({ key, status }) => status === 'done' && !this.successes.has(key)),
		).toEqual([]);
		const running = events.filter(({ status }) => status === 'running');
		expect(running.length).toBeLessThanOrEqual(SLOTS);
		for (const event of running.filter(({ orderValue }) => orderValue)) {
			expect(running.filter(({ orderValue }) => orderValue === event.orderValue)).toHaveLength(1);
		}
		// Nobody waits for a turn that no event ahead of it will ever end.
		for (const event of events.filter(({ waitsFor }) => waitsFor === 'turn')) {
			const group = events.filter(({ orderValue }) => orderValue === event.orderValue);
			expect(
				group.some(
					({ status, waitsFor }) => status === 'running' || (status === 'pending' && !waitsFor),
				),
			).toBe(true);
		}
	}
}

const move = (weight, name, ...args) => ({
	weight,
	arbitrary: fc.tuple(fc.constant(name), ...args),
});
const moves = fc.oneof(
	move(5, 'deliver', fc.nat(15)),
	move(6, 'poll'),
	move(6, 'start', fc.nat(9)),
	move(
		4,
		'finish',
		fc.nat(9),
		fc.constantFrom('success', 'chargeFails', 'mailFails', 'stopped'),
		fc.boolean(),
	),
	move(
		4,
		'passTime',
		fc.constantFrom(1000, 7000, 13_000, 60_000, 3_600_000, -30_000),
		fc.boolean(),
	),
	move(1, 'abort', fc.nat(9)),
	move(1, 'crash', fc.boolean()),
	move(1, 'outage', fc.boolean()),
);

test('whatever happens, each acknowledged event ends done, or failed and announced, and is charged at most once', async () => {
	const seen = new Set();
	const holds = async (script) => {
		const world = new World();
		await world.boot();
		for (const [name, ...args] of script) {
			if (name === 'outage') world.down = args[0];
			else await world[name](...args).catch((error) => expect(error.message).toBe('outage'));
			await world.checkPromise();
		}

		world.down = false;
		const open = async () =>
			(await world.events()).some(
				({ status, announceAt }) => /pending|running/.test(status) || announceAt,
			);
		for (let round = 0; round < 100 && (await open()); round++) {
			await world.poll();
			while (world.queued.length > 0) await world.start(0);
			while (world.running.length > 0) await world.finish(0);
			await world.passTime(30 * 60_000);
			await world.checkPromise();
		}

		for (const { key, status, risk, attempt } of await world.events()) {
			const announced = world.announcements.filter((message) =>
				message.includes(`"${key}"`),
			).length;
			expect(status).toMatch(/done|failed/);
			expect(announced > 0).toBe(status === 'failed');
			expect(announced).toBeLessThanOrEqual(1 + world.crashes);
			seen.add(risk ?? (attempt > 1 ? 'retried' : status));
		}
		await world.db.close();
	};
	await fc.assert(fc.asyncProperty(fc.array(moves, { minLength: 60, maxLength: 150 }), holds), {
		seed: 4711,
		numRuns: 60,
	});
	expect(seen).toEqual(new Set(['done', 'retried', 'partlyDone', 'unknown']));
});
