import { execFileSync } from 'node:child_process';

import { N8n } from '../../harness/n8n';
import { IS_N8N_1 } from '../../harness/provision';
import { Postgres, Redis } from '../../harness/services';
import { Site } from '../../harness/site';
import { throughout, until } from '../../harness/wait';
import { get, node, post, workflow } from '../../harness/workflows';
import { PostgresDatabase } from '../../nodes/ShopWebhook/inbox/drivers/postgres';
import { sql } from '../../nodes/ShopWebhook/inbox/drivers/sql';
import { driver } from '../support/inbox';
import { FAILED } from '../support/suite';

let site, postgres, redis, env, inbox;
const workers = [];

beforeAll(async () => {
	[postgres, redis] = [await Postgres.create(), await Redis.create()];
	env = {
		...postgres.n8nEnv,
		EXECUTIONS_MODE: 'queue',
		QUEUE_BULL_REDIS_HOST: '127.0.0.1',
		QUEUE_BULL_REDIS_PORT: String(redis.port),
		// So that n8n gives up on a frozen worker's jobs sooner.
		QUEUE_WORKER_LOCK_DURATION: '20000',
		QUEUE_WORKER_LOCK_RENEW_TIME: '2000',
		QUEUE_WORKER_STALLED_INTERVAL: '5000',
	};
	site = await Site.create({ env });
	workers.push(await N8n.create({ env, command: 'worker' }));
	await site.usePostgres(postgres.config);
	inbox = driver(new PostgresDatabase({ ...postgres.config, tls: false }));
});

afterAll(async () => {
	await inbox?.db.close();
	for (const part of [...workers, site, redis, postgres]) await part?.destroy();
});

/** An error workflow that asks the ERP for `name` before it alerts, so that a test can hold or break it. */
function errorWorkflowBehind(name) {
	const steps = [
		get('Gate', `${site.erp.url}/${name}`),
		post('Alert', `${site.erp.url}/alerts`, "$('Error').item.json"),
	];
	return site.publishErrorWorkflow(workflow(name, node('Error', 'errorTrigger', 1), [steps]));
}

/** Each of its orders fails. */
async function failingShop(path, errorWorkflow = site.errorWorkflow) {
	const shop = await site.endpoint(path, { outputs: 1, workflowSettings: { errorWorkflow } });
	site.erp.rules.set(shop.step('0'), () => ({ status: 504 }));
	return shop;
}

const asked = (name) => site.erp.requests.filter((request) => request.name === name).length;

const warning = { kind: 'test', message: 'Something is amiss.', quietMs: 0 };

/** An alert that needs no worker to come about. */
async function warn({ path }) {
	const [{ id }] = await inbox.query(sql`SELECT id FROM shop_endpoints WHERE path = ${path}`);
	await inbox.real.health.raiseWarning(id, warning, Date.now());
}

const undelivered = () =>
	inbox.query(sql`SELECT key FROM events WHERE announce_at IS NOT NULL
		UNION ALL SELECT kind FROM warnings WHERE announce_at IS NOT NULL`);

/** An idle worker asks Redis for a job for five seconds at a time, and gets one even if it is frozen. */
const hasJustAskedForJob = () =>
	/ idle=0 .* cmd=brpoplpush /.test(
		execFileSync('redis-cli', ['-p', String(redis.port), 'client', 'list']).toString(),
	);

test('an alert comes again until the error workflow has run, and then no more', async () => {
	const healthy = await failingShop('healthy');
	const broken = await failingShop('broken', await errorWorkflowBehind('broken-gate'));
	const cutOff = await failingShop('cut-off', await errorWorkflowBehind('cut-off-gate'));
	const slow = await failingShop('slow', await errorWorkflowBehind('slow-gate'));
	// Its trigger goes on running, so a worker has to throw the alert.
	const changed = await failingShop('changed');
	changed.workflow.settings.errorWorkflow = await errorWorkflowBehind('changed-gate');
	await changed.publish();

	for (const shop of [healthy, changed]) await shop.send('k');
	await until(() => healthy.alerts(FAILED).length + changed.alerts(FAILED).length === 2);
	await until(async () => (await undelivered()).length === 0);

	site.erp.failing.add('broken-gate');
	const releaseCutOff = site.erp.block('cut-off-gate');
	for (const shop of [broken, cutOff]) await shop.send('k');
	await until(() => asked('broken-gate') > 0 && site.erp.got('cut-off-gate').length > 0);
	await until(hasJustAskedForJob, undefined, 50);
	workers[0].child.kill('SIGSTOP');
	await warn(healthy);
	// On n8n 1, an execution of the trigger's own workflow throws each alert.
	const carrier = IS_N8N_1 ? healthy.id : site.errorWorkflow;
	await until(async () =>
		(await site.n8n.executions(carrier)).some(({ status }) => status === 'new'),
	);
	const releaseSlow = site.erp.block('slow-gate');
	await warn(slow);
	site.erp.failing.clear();
	releaseCutOff();
	workers.push(await N8n.create({ env, command: 'worker' }));

	const counts = () => [
		...[healthy, changed, broken, cutOff].map((shop) => shop.alerts(FAILED).length),
		healthy.alerts(warning.message).length,
	];
	// What an execution has thrown comes again only after five minutes, and then also if it is just slow.
	if (IS_N8N_1) releaseSlow();
	await until(() => counts().every(Boolean), 420_000);
	// By now its minute is over too.
	await throughout(5000, () => expect(site.erp.got('slow-gate')).toHaveLength(1));
	releaseSlow();
	await until(async () => (await undelivered()).length === 0);
	// On n8n 1 the worker that threw an alert confirms it, so one that it threw before freezing comes twice.
	const allowed = IS_N8N_1 ? [1, 2] : [1];
	for (const count of [...counts(), slow.alerts(warning.message).length])
		expect(allowed).toContain(count);
});
