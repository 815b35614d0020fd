#!/usr/bin/env node
import { describeError } from '../basics/failures';
import { BACKUP_HELP, parseBackup } from './backup';
import { send } from './send';
import { parseSend, SEND_HELP } from './sendOptions';

type Run = () => Promise<number>;

/** Throws for wrong usage, with a message for the user. */
function parse([verb, ...args]: string[]): Run {
	if (verb === 'backup' || verb === 'restore') return parseBackup(verb, args, process.env);
	if (verb !== 'send')
		throw new Error('Expected: shop-webhook send <url>, backup <file> or restore <file>');
	const options = parseSend(args, process.env);
	return async () => await send(options);
}

async function main(args: string[]): Promise<number> {
	if (args.includes('--help') || args.includes('-h')) {
		const only = { send: SEND_HELP, backup: BACKUP_HELP, restore: BACKUP_HELP }[args[0]];
		process.stdout.write(only ?? `${SEND_HELP}\n${BACKUP_HELP}`);
		return 0;
	}
	let run: Run;
	try {
		run = parse(args);
	} catch (error) {
		process.stderr.write(`shop-webhook: ${describeError(error)}\nSee shop-webhook --help\n`);
		return 2;
	}
	return await run().catch((error: unknown) => {
		process.stderr.write(`shop-webhook: ${describeError(error)}\n`);
		return 1;
	});
}

void main(process.argv.slice(2)).then((exitCode) => (process.exitCode = exitCode));
