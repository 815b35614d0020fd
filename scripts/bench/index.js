// Usage: npm run bench [-- compare memory scale]. N8N_EXPRESSION_* variables are passed on to n8n.
const os = require('node:os');

const provision = require('../../test/support/provision');

async function main() {
	await provision();
	// These load the built package, so they come after the build.
	const { Site } = require('../../test/support/site');
	const { memory, scale } = require('./scale');
	const parts = { compare: require('./compare').compare, memory, scale };

	const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
	if (!chosen.every((name) => name in parts)) throw new Error(`Choose from: ${Object.keys(parts)}`);
	const tuning = Object.entries(process.env).filter(([name]) => name.startsWith('N8N_EXPRESSION_'));
	const env = { NODE_FUNCTION_ALLOW_BUILTIN: 'crypto', ...Object.fromEntries(tuning) };

	const machine = `${os.availableParallelism()} ${os.arch()} cores, ${Math.round(os.totalmem() / 2 ** 30)} GB`;
	console.log(`n8n ${provision.VERSION}, Node ${process.version}, ${machine}`, ...tuning.flat());
	for (const name of chosen) {
		const site = await Site.create({ env });
		await parts[name](site).finally(() => site.destroy());
	}
}

main().catch((error) => {
	console.error(error);
	process.exit(1);
});
