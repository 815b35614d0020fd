import js from '@eslint/js';
import { configWithoutCloudSupport } from '@n8n/node-cli/eslint';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

// Each may import only from those after it.
const LAYERS = [
	'n8n',
	'cli',
	'dashboard',
	'connection',
	'intake',
	'worker',
	'inbox',
	'messages',
	'policy',
	'systems',
	'senders',
	'verify',
	'model',
	'basics',
];

const importsPointDown = LAYERS.map((layer, index) => ({
	files: [`nodes/ShopWebhook/${layer}/**`],
	rules: {
		'no-restricted-imports': [
			'error',
			{
				patterns: [
					{
						regex: `^(\\.\\./)+(${[...LAYERS.slice(0, index), '\\w+\\.node'].join('|')})(/|$)`,
						message: 'Imports point down; see docs/architecture.md.',
					},
					{
						regex: layer === 'n8n' ? '^n8n-core' : '^n8n-',
						message: 'Only n8n/ knows n8n, and only n8n/engine/ n8n-core.',
					},
				],
			},
		],
	},
}));

// A migration must read and write its format for ever, whatever becomes of the code around it.
const migrationsStandAlone = [
	{ files: '*.ts', wayOut: '\\.\\./' },
	{ files: '*/*.ts', wayOut: '\\.\\./\\.\\./' },
].map(({ files, wayOut }) => ({
	files: [`nodes/ShopWebhook/inbox/migrations/${files}`],
	rules: {
		'no-restricted-imports': [
			'error',
			{
				patterns: [
					{
						regex: `^(n8n-|${wayOut}(?!drivers/(sql|database)$))`,
						message: 'A migration imports no live code. Give it its own copy of what it needs.',
					},
				],
			},
		],
	},
}));

// Under a name of their own, since n8n's configuration brings a copy of the plugin with another TypeScript.
const typeAwareRules = Object.fromEntries(
	typescript.configs.recommendedTypeCheckedOnly
		.flatMap(({ rules = {} }) => Object.entries(rules))
		.map(([name, level]) => [name.replace('@typescript-eslint/', 'typed/'), level]),
);

export default defineConfig(
	{ ignores: ['.cache', 'dist'] },
	{ ignores: ['test/**', 'harness/**'], extends: [configWithoutCloudSupport] },
	{
		files: ['{credentials,nodes}/**/*.{ts,tsx}'],
		plugins: { typed: typescript.plugin },
		languageOptions: { parser: typescript.parser, parserOptions: { projectService: true } },
		rules: {
			...typeAwareRules,
			'@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
			// n8n's interfaces, and ours, ask for promises also where nothing is awaited.
			'typed/require-await': 'off',
			// Hosts and senders are plain objects of functions, which have no `this`.
			'typed/unbound-method': 'off',
			// A parameter may be anything, and whatever text it gives is then checked.
			'typed/no-base-to-string': 'off',
		},
	},
	importsPointDown,
	migrationsStandAlone,
	{ files: ['nodes/ShopWebhook/n8n/engine/**'], rules: { 'no-restricted-imports': 'off' } },
	{
		files: ['credentials/**'],
		// It does not find `testedBy` in a list that several nodes share.
		rules: { '@n8n/community-nodes/credential-test-required': 'off' },
	},
	{
		files: LAYERS.slice(1).map((layer) => `nodes/ShopWebhook/${layer}/**`),
		// These layers do not know n8n's errors.
		rules: { '@n8n/community-nodes/require-node-api-error': 'off' },
	},
	{
		files: ['package.json'],
		rules: {
			// Postgres and the dashboard need some. Only n8n Cloud, which rules out any inbox, forbids them.
			'@n8n/community-nodes/no-runtime-dependencies': 'off',
			// `prepare` builds an install from a git URL. It does not run for the published package.
			'@n8n/community-nodes/no-forbidden-lifecycle-scripts': 'off',
		},
	},
	{
		files: ['**/*.{js,mjs}'],
		extends: [js.configs.recommended],
		languageOptions: { globals: globals.node },
	},
	{
		files: ['{test,harness}/**/*.ts', '**/*.tsx'],
		extends: [js.configs.recommended, typescript.configs.recommended],
	},
);
