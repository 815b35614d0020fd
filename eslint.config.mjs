import js from '@eslint/js';
import { configWithoutCloudSupport } from '@n8n/node-cli/eslint';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
	{ ignores: ['.cache', 'dist'] },
	{ ignores: ['test/**'], extends: [configWithoutCloudSupport] },
	{
		files: ['package.json'],
		rules: {
			// The Postgres inbox needs `pg`. Only n8n Cloud, which rules out any inbox, forbids that.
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
	{ files: ['test/**/*.ts'], extends: [js.configs.recommended, typescript.configs.recommended] },
);
