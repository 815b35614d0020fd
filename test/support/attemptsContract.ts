import { range } from '../../harness/wait';
import { HOUR_MS, MINUTE_MS } from '../../nodes/ShopWebhook/basics/time';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { upWarning } from '../../nodes/ShopWebhook/messages/warnings';
import { takeTurn } from '../../nodes/ShopWebhook/policy/pace';
import { BUSY, failed, keys, NO_ANSWER, REF, T0 } from './inbox';

const HELD = { kind: 'held', step: { id: 'erp', name: 'ERP' }, why: 'down' };
const REFUSED = failed('ECONNREFUSED');

/** Checkpoints, steps that are down, and the pace: the part of the contract about attempts. */
export function attemptsContract(current) {
	let inbox;
	beforeEach(() => void (inbox = current()));

	const change = (position, finished, text) => ({
		checkpoint: { position, finished, changes: Buffer.from(text) },
		history: { steps: '[]', checkpointMs: 0.5 },
	});
	const start = (lease, more, now = T0) =>
		inbox.real.startStep(lease, { stepId: 'erp', stepName: 'ERP', ...more }, now);
	const call = (lease, now = T0, budget = `endpoint ${lease.endpointId}`) => {
		const turn = (row) => takeTurn(row, { calls: 1, attemptStartedAt: lease.id }, now);
		return start(lease, { call: { budget, takeTurn: turn } }, now);
	};
	async function admitted(now = T0) {
		const [lease] = await inbox.take(now);
		const { checkpoints } = await inbox.claim(lease, now);
		return { lease, chain: checkpoints.map((bytes) => Buffer.from(bytes).toString()) };
	}

	describe('checkpoints', () => {
		async function stopInSecondStep(ending) {
			await inbox.put('k');
			const { lease } = await admitted();
			await start(lease, { change: change(0, false, 'before 1') });
			await inbox.real.finishStep(lease, change(1, true, 'after 1'));
			await inbox.real.finishStep(lease, change(1, true, 'after 1'));
			await start(lease, { change: change(2, false, 'before 2') });
			if (ending) await inbox.end(lease, ending);
			return lease;
		}

		test('the next attempt gets those up to the last finished step, and a done event keeps none', async () => {
			await stopInSecondStep(BUSY);
			const second = await admitted(T0 + 9000);
			expect(second.chain).toEqual(['before 1', 'after 1']);
			await start(second.lease, { change: change(0, false, 'all anew') });
			await inbox.real.finishStep(second.lease, change(1, true, 'after 2'));
			await inbox.end(second.lease, BUSY);
			const third = await admitted(T0 + 9000);
			expect(third.chain).toEqual(['all anew', 'after 2']);
			await inbox.end(third.lease);
			expect(await inbox.count(sql`checkpoints`)).toBe(0);
		});

		test('a skip goes on at the stopped step itself, and outlasts an attempt that does not get there', async () => {
			await stopInSecondStep(NO_ANSWER);
			expect(await inbox.repair('k', 'resume')).toMatch('may have taken effect');
			const skip = () => inbox.repair('k', 'resume', { stoppedStep: 'skip', output: '{"id":7}' });
			expect([await skip(), await skip()]).toEqual(['resume', 'nothing']);
			await inbox.end((await admitted()).lease, failed('503', { kind: 'listed', id: 'login' }));
			const { lease, chain } = await admitted(T0 + 9000);
			expect([lease.skipWith, chain.at(-1)]).toEqual(['{"id":7}', 'before 2']);
		});

		test('silence inside a changing step fails the event, and the fence stops the execution', async () => {
			const lease = await stopInSecondStep();
			for (const minutes of [1, 2]) await inbox.take(T0 + minutes * MINUTE_MS);
			expect((await inbox.get('k')).event).toMatchObject({
				status: 'failed',
				doubt: 'step',
				stepName: 'ERP',
			});
			expect([
				await inbox.real.finishStep(lease, change(3, true, '')),
				await start(lease, {}),
			]).toEqual([false, { kind: 'leaseLost' }]);
		});
	});

	describe('a step that is down', () => {
		async function failThree(ending = REFUSED) {
			for (const n of range(5)) await inbox.put(`k${n}`, { receivedAt: T0 + n });
			const leases = await inbox.take();
			for (const lease of leases.slice(0, 3)) await inbox.end(lease, ending);
			for (const lease of leases.slice(3)) {
				await inbox.claim(lease);
				expect(await call(lease)).toEqual({ kind: 'down' });
				await inbox.end(lease, HELD);
			}
			return leases;
		}
		const told = async () =>
			(await inbox.query(sql`SELECT message FROM warnings ORDER BY kind`)).map(
				({ message }) => message,
			);

		test('holds events without an attempt, lets one try four times a minute, and frees all, oldest first', async () => {
			const [{ endpointId }] = await failThree();
			expect((await inbox.get('k4')).event).toMatchObject({
				attempt: 0,
				tries: 0,
				waitsFor: 'step',
			});
			let probes = 0;
			for (let now = T0; now <= T0 + 10 * MINUTE_MS; now += 5000) {
				for (const lease of await inbox.take(now)) {
					await inbox.claim(lease, now);
					expect(await call(lease, now)).toMatchObject({ kind: 'go', ailing: true });
					await inbox.end(lease, REFUSED, now);
					probes++;
				}
			}
			expect(probes).toBe(40);
			await inbox.real.noteRecovery({ endpointId, stepId: 'erp' }, upWarning('UTC'), T0);
			expect(keys(await inbox.take())).toEqual(['k0', 'k1', 'k2', 'k3', 'k4']);
			expect(await told()).toEqual([
				expect.stringContaining('has been down'),
				expect.stringMatching(/works again.*5 events/),
			]);
		});

		test('is tried seldom, and ever less often, where each try may take effect', async () => {
			await failThree(NO_ANSWER);
			const minutes = [];
			for (let now = T0; now < T0 + HOUR_MS; now += MINUTE_MS) {
				for (const lease of await inbox.take(now)) {
					minutes.push((now - T0) / MINUTE_MS);
					await inbox.end(lease, NO_ANSWER, now);
				}
			}
			expect(minutes).toEqual([5, 15]);
		});

		test('is tried within a minute after it has reset its connections', async () => {
			await failThree(failed('ECONNRESET'));
			expect([await inbox.take(T0 + 30_000), keys(await inbox.take(T0 + 59_000))]).toEqual([
				[],
				['k3'],
			]);
		});

		test('is not what one event failing thrice, or three failing in different ways, make it', async () => {
			await inbox.put('a');
			for (const hours of range(3))
				await inbox.end((await inbox.take(T0 + hours * HOUR_MS))[0], BUSY, T0 + hours * HOUR_MS);
			for (const [key, ending] of [
				['b', REFUSED],
				['c', BUSY],
				['d', failed('422')],
				['e', BUSY],
				['f', BUSY],
			]) {
				await inbox.put(key);
				await inbox.end((await inbox.take())[0], ending);
			}
			expect((await inbox.statistics()).down).toEqual([]);
		});

		test('does not come back for three events that it chokes on, once another has got through', async () => {
			const [{ endpointId }] = await failThree(failed('500'));
			await inbox.real.noteRecovery({ endpointId, stepId: 'erp' }, upWarning('UTC'), T0);
			for (const lease of (await inbox.take()).slice(0, 3)) await inbox.end(lease, failed('500'));
			expect((await inbox.statistics()).down).toEqual([]);
		});

		test('holds nobody once it is removed from the workflow', async () => {
			const [{ endpointId }] = await failThree();
			for (const version of ['1', '2'])
				await inbox.real.noteWorkflow(endpointId, { version, errorWorkflow: '', stepIds: [] });
			expect(await inbox.take()).toHaveLength(5);
		});
	});

	test("of a group's calls at one moment, one gets the turn, at the lowest rate that is set", async () => {
		const other = { ...REF, path: 'two', workflowId: 'w2' };
		await inbox.bind(REF, { rateGroup: 'erp', callsPerSecond: 10 });
		await inbox.bind(other, { rateGroup: 'erp', callsPerSecond: 0.5 });
		for (const n of range(4)) await inbox.put(`k${n}`);
		const clearances = await Promise.all(
			(await inbox.take()).map((lease) => call(lease, T0, 'group erp')),
		);
		expect(clearances.filter(({ kind }) => kind === 'go')).toEqual([
			{ kind: 'go', ailing: false, callsPerSecond: 0.5 },
		]);
		expect(Math.min(...clearances.map(({ ms }) => ms ?? Infinity))).toBeGreaterThanOrEqual(2000);
		await inbox.bind(other);
		expect((await inbox.statistics()).budget.callsPerSecond).toBe(10);
	});
}
