// Usage: npm run bench [-- <part> …]. N8N_EXPRESSION_* variables are passed on to n8n.
const os = require('node:os');

const { default: provision, VERSION } = require('../../harness/provision');
const { Site } = require('../../harness/site');
const { books } = require('./books');
const { compare } = require('./compare');
const { catchingUp, idleConnections } = require('./connection');
const { csv } = require('./csv');
const { faults } = require('./faults');
const { journal } = require('./journal');
const { crowds, idle } = require('./limits');
const { lines } = require('./lines');
const { bareWebhook, searches } = require('./neighbours');
const { intoOdoo } = require('./odoo');
const { orders } = require('./orders');
const { pace, paceInQueueMode } = require('./pace');
const { memory, scale } = require('./scale');
const { size } = require('./size');
const { tryton } = require('./tryton');
const { turns } = require('./turns');

const tuning = Object.entries(process.env).filter(([name]) => name.startsWith('N8N_EXPRESSION_'));
const env = { NODE_FUNCTION_ALLOW_BUILTIN: 'crypto', ...Object.fromEntries(tuning) };

const onFreshSite = (part, more) => async () => {
	const site = await Site.create({ env: { ...env, ...more } });
	await part(site).finally(() => site.destroy());
};

const ONE_AT_A_TIME = { N8N_CONCURRENCY_PRODUCTION_LIMIT: '1' };

const PARTS = {
	compare: () => PARTS.recipe().then(PARTS.odoo),
	recipe: onFreshSite(compare),
	odoo: onFreshSite((site) => onFreshSite((limited) => intoOdoo(site, limited), ONE_AT_A_TIME)()),
	idle: onFreshSite(idle),
	crowds: onFreshSite(crowds, { NODE_OPTIONS: '--max-old-space-size=1024' }),
	neighbours: onFreshSite(bareWebhook),
	searches: onFreshSite(searches),
	journal: onFreshSite(journal),
	lines: onFreshSite(lines),
	size: onFreshSite(size),
	pace: onFreshSite(pace),
	turns: onFreshSite(turns),
	workers: () => paceInQueueMode(env),
	faults: () => PARTS.example().then(PARTS.tryton).then(PARTS['tryton-look-ups']),
	example: onFreshSite(faults),
	tryton: onFreshSite(tryton),
	'tryton-look-ups': onFreshSite((site) => tryton(site, true)),
	orders: onFreshSite(orders),
	'catching-up': onFreshSite(catchingUp),
	connections: onFreshSite(idleConnections),
	csv: onFreshSite(csv),
	books: onFreshSite(books),
	memory: onFreshSite(memory),
	scale: onFreshSite(scale),
};

const IN_OTHERS = ['recipe', 'odoo', 'example', 'tryton', 'tryton-look-ups'];
const ALL = Object.keys(PARTS).filter((name) => !IN_OTHERS.includes(name));

async function main() {
	const chosen = process.argv.length > 2 ? process.argv.slice(2) : ALL;
	if (!chosen.every((name) => name in PARTS)) throw new Error(`Choose from: ${Object.keys(PARTS)}`);
	await provision();
	const machine = `${os.availableParallelism()} ${os.arch()} cores, ${Math.round(os.totalmem() / 2 ** 30)} GB`;
	console.log(`n8n ${VERSION}, Node ${process.version}, ${machine}`, ...tuning.flat());
	for (const name of chosen) await PARTS[name]();
}

main().catch((error) => {
	console.error(error);
	process.exit(1);
});
