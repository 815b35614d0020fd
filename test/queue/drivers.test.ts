// Steps that reach out through a driver of their own, and not through n8n's request helpers.
import { Client } from 'pg';

import { IS_N8N_1 } from '../../harness/provision';
import { Postgres } from '../../harness/services';
import { Smtp } from '../../harness/smtp';
import { until } from '../../harness/wait';
import { code, node } from '../../harness/workflows';
import {
	addLine,
	expectDone,
	lines,
	NUMBER,
	PATIENCE_MS,
	scriptedErps,
	sendOrder,
	SKUS,
	skusOf,
	startOrder,
} from '../support/scripted';
import { FAILED, withSite } from '../support/suite';

let site, postgres, smtp;
const databases = [];

async function startPostgres() {
	const server = await Postgres.create();
	databases.push(server);
	return server;
}

beforeAll(async () => ([postgres, smtp] = [await startPostgres(), await Smtp.create()]));
withSite((created) => (site = created));
afterAll(async () => {
	smtp?.close();
	for (const server of databases) await server.destroy();
});
const startErp = scriptedErps();

async function query(server, text) {
	const client = new Client(server.config);
	await client.connect();
	const { rows } = await client.query(text).finally(() => client.end());
	return rows;
}

const createTable = (server, table) => query(server, `CREATE TABLE ${table} (id serial, sku text)`);
const rowsOf = (server, table) => query(server, `SELECT * FROM ${table} ORDER BY id`);

async function postgresNode(server, parameters) {
	const credentials = await site.n8n.credential('postgres', server.config);
	return node('Book', 'postgres', 2.6, parameters, { credentials });
}

const insertInto = (server, table, options = {}) =>
	postgresNode(server, {
		operation: 'insert',
		schema: { __rl: true, mode: 'name', value: 'public' },
		table: { __rl: true, mode: 'name', value: table },
		columns: { mappingMode: 'autoMapInputData', value: {} },
		options,
	});

const insertByQuery = (server, table, ending = '') =>
	postgresNode(server, {
		operation: 'executeQuery',
		query: `INSERT INTO ${table} (sku) VALUES ($1) ${ending}`,
		options: { queryReplacement: '={{ $json.sku }}' },
	});

// The errors of n8n 1 drop the database's code, so there only the English words tell.
const DEADLOCK = IS_N8N_1 ? 'deadlock detected' : 'Verklemmung entdeckt';

/** Inserts the five lines, of which the third meets a deadlock once, and returns the rows. */
async function insertThroughDeadlock(table, options) {
	await createTable(postgres, table);
	// A sequence is not rolled back, so it remembers the first try.
	await query(
		postgres,
		`CREATE SEQUENCE ${table}_tries;
		CREATE FUNCTION ${table}_deadlock() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF nextval('${table}_tries') = 1 THEN RAISE '${DEADLOCK}' USING ERRCODE = '40P01'; END IF;
			RETURN NEW;
		END $$;
		CREATE TRIGGER deadlock BEFORE INSERT ON ${table}
			FOR EACH ROW WHEN (NEW.sku = 'C') EXECUTE FUNCTION ${table}_deadlock()`,
	);
	await expectDone(await startOrder(site, [lines(), await insertInto(postgres, table, options)]));
	return await rowsOf(postgres, table);
}

test.concurrent('Postgres: five inserts go on at the third, which met a deadlock', async () => {
	const rows = await insertThroughDeadlock('one_by_one', { queryBatching: 'independently' });
	expect(skusOf(rows)).toEqual(SKUS);
	// Each try uses up an id, so the one gap shows that only the third line was sent twice.
	expect(rows.map(({ id }) => id)).toEqual([1, 2, 4, 5, 6]);
});

test.concurrent.each(['single', 'transaction'])(
	'Postgres: five inserts with the batching "%s" are booked once after a deadlock',
	async (queryBatching) => {
		const rows = await insertThroughDeadlock(`batched_${queryBatching}`, { queryBatching });
		expect(skusOf(rows)).toEqual(SKUS);
	},
);

test.concurrent.each([
	['no_rows', ''],
	['some_rows', 'RETURNING sku'],
])('Postgres: a query with %s passes on the items that n8n alone would', async (table, ending) => {
	await createTable(postgres, table);
	const erp = await startErp();
	const insert = await insertByQuery(postgres, table, ending);
	await expectDone(await startOrder(site, [lines(), insert, addLine(erp)]));
	expect(skusOf(await rowsOf(postgres, table))).toEqual(SKUS);

	const runPlain = await site.callable([lines(JSON.stringify(SKUS)), { ...insert }]);
	const plainItems = await runPlain();
	expect(erp.booked('/line')).toHaveLength(plainItems.length);
	expect(erp.booked('/line')).toEqual(expect.arrayContaining(plainItems));
});

// The two operations report a refused connection in different words.
test.concurrent.each([
	['Insert', insertInto],
	['Execute Query', insertByQuery],
])('Postgres: refused connections mark %s as down until it is back', async (_, insert) => {
	const server = await startPostgres();
	await createTable(server, 'orders');
	const steps = [
		code('Map', `return [{ json: { sku: ${NUMBER} } }];`),
		await insert(server, 'orders'),
	];
	const shop = await site.endpoint(`down-${server.port}`, { steps: () => steps });
	const keys = ['o1', 'o2', 'o3'];
	await server.stop('SIGINT');
	for (const key of keys) await sendOrder(shop, key);
	const down = await until(async () => (await shop.health()).stepsDown[0], PATIENCE_MS, 1000);
	expect(down).toMatchObject({ step: 'Book' });

	await server.start();
	for (const key of keys) await expectDone(shop, key);
	expect(skusOf(await rowsOf(server, 'orders')).sort()).toEqual(keys);
	expect([(await shop.health()).stepsDown, shop.alerts(FAILED)]).toEqual([[], []]);
});

test.concurrent('Send Email: five mails go on at the third, which was answered 451', async () => {
	smtp.deferOnce.add('C');
	const credentials = await site.n8n.credential('smtp', smtp.config);
	const parameters = {
		fromEmail: 'shop@example.com',
		toEmail: 'warehouse@example.com',
		subject: '={{ $json.sku }}',
		emailFormat: 'text',
		text: 'Please pack this.',
	};
	const mail = node('Mail', 'emailSend', 2.1, parameters, { credentials });
	await expectDone(await startOrder(site, [lines(), mail]));
	expect([smtp.received, smtp.accepted]).toEqual([['A', 'B', 'C', 'C', 'D', 'E'], SKUS]);
});
