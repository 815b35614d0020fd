#!/usr/bin/env node
import { HELP, parseCommand, type Command } from './command';
import { deliver, type Delivered, type Dispatch } from './deliver';
import { Shop } from './shop';

function report({ key }: Dispatch, { status, text }: Delivered): void {
	const answer = text.replace(/\p{Cc}+/gu, ' ').slice(0, 200);
	process.stdout.write(`${key} ${status ?? 'no answer:'} ${answer}\n`);
}

async function send({ target, count, dispatch, speed }: Command): Promise<number> {
	const shop = speed === undefined ? undefined : new Shop(target, { speed, onDelivery: report });
	let exitCode = 0;
	for (let index = 0; index < count; index++) {
		const next = dispatch(index);
		if (!shop) {
			const result = await deliver(target, next);
			report(next, result);
			if (!result.ok) exitCode = 1;
		} else if ((await shop.send(next)) !== 'delivered') {
			exitCode = 1;
		}
		if (shop?.switchedOff) {
			process.stderr.write('Ten failures in a row: the shop would switch this endpoint off.\n');
			return 3;
		}
	}
	return exitCode;
}

async function main(): Promise<number> {
	let command: Command | 'help';
	try {
		command = parseCommand(process.argv.slice(2), process.env);
	} catch (error) {
		process.stderr.write(`shop-webhook: ${(error as Error).message}\nSee shop-webhook --help\n`);
		return 2;
	}
	if (command !== 'help') return await send(command);
	process.stdout.write(HELP);
	return 0;
}

void main().then((exitCode) => (process.exitCode = exitCode));
