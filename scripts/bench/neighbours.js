// What our work costs others in the same n8n, and what people's searches cost the deliveries.
const { rmSync } = require('node:fs');

const { SqliteDatabase } = require('../../nodes/ShopWebhook/inbox/drivers/sqlite');
const { Site } = require('../../harness/site');
const { keysUpTo, range, sleep, until } = require('../../harness/wait');
const { webhook, workflow } = require('../../harness/workflows');
const { fill, refOf } = require('./fill');
const { answerMs, beside, burst, inTurns, median, round } = require('./measure');

/** n8n's own Webhook node, beside a published trigger and in an n8n without the package, in turns. */
async function bareWebhook(site) {
	await (await site.endpoint('ours')).send('first');
	const bare = await Site.create({
		prepare: ({ packageFolder }) => rmSync(packageFolder, { recursive: true }),
	});
	const sides = { 'With the package': site, 'Without it': bare };
	const rounds = Object.keys(sides).map(() => []);
	for (const { n8n } of Object.values(sides)) {
		await n8n.publish(workflow('alone', webhook({ path: 'alone' }), []));
		await until(() => n8n.isLive('alone'));
	}
	for (const turn of range(6)) {
		for (const [side, { n8n }] of Object.values(sides).entries()) {
			const url = `${n8n.url}/webhook/alone`;
			const idle = median(await inTurns(keysUpTo(15), 150, (key) => answerMs(url, key)));
			const { perSecond } = await burst(url, keysUpTo(100), 20);
			// The first turn warms up.
			if (turn > 0) rounds[side].push({ idle, perSecond });
			await sleep(1500);
		}
	}
	await bare.destroy();
	const figures = (all) => ({
		'Idle answer (ms)': round(median(all.map(({ idle }) => idle))),
		'Answers/s': round(median(all.map(({ perSecond }) => perSecond))),
	});
	console.table(
		Object.fromEntries(Object.keys(sides).map((name, side) => [name, figures(rounds[side])])),
	);
}

async function searches(site) {
	const shop = await site.endpoint('searched', { settings: { paused: true } });
	await site.n8n.stop();
	const db = new SqliteDatabase(site.n8n.inboxFile);
	await fill(db, refOf(shop), 0, 50_000, 'done');
	await db.close();
	await site.n8n.start();
	await until(() => site.n8n.isLive(shop.path));
	const search = () => shop.events({ text: 'in no body' });
	await search();
	console.table({
		'No search': await beside(site, shop, () => sleep(5000)),
		'One search': await beside(site, shop, search),
		'Twenty at once': await beside(site, shop, () => Promise.all(range(20).map(search))),
	});
}

module.exports = { bareWebhook, searches };
