import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';

import { CLOCKS } from '../basics/clocks';
import { describeError } from '../basics/failures';
import { quote } from '../basics/text';
import { Inbox } from '../inbox';
import { ensureReceiverKey, openBuiltIn, receiverKeyFile } from '../inbox/drivers/builtIn';
import { InboxMissingError, InboxRefusedError } from '../inbox/drivers/database';
import { PostgresDatabase } from '../inbox/drivers/postgres';
import type { Log } from '../intake/respond';
import { MIN_KEY_LENGTH } from '../verify/seal';
import { Loop } from '../worker/loop';
import { Directory } from './directory';
import { Health } from './health';
import { postgresFrom } from './postgresUrl';
import { Receiver } from './receiver';

export const RECEIVE_HELP = `Usage: shop-webhook receive [--port <n>] [--host <address>]

Takes deliveries at /webhook/<path> into the inbox, also while n8n is down. It learns paths and
secrets from the published triggers. GET /healthz answers 200 while it can store deliveries.

  --port <n>         Default: 5680
  --host <address>   Default: 127.0.0.1. In a container, 0.0.0.0.

Environment:
  N8N_USER_FOLDER             Where n8n's folder .n8n is, for the built-in inbox (default: home)
  SHOP_WEBHOOK_POSTGRES       For a Postgres inbox: postgres://user:password@host:5432/database
                              Add ?schema=name for another schema, and sslmode=verify-full for TLS
  SHOP_WEBHOOK_RECEIVER_KEY   With Postgres: the "Receiver Key" of the inbox credential

Exit codes:
  0  Stopped by SIGTERM or SIGINT, after answering the requests under way
  1  It cannot start, or the inbox has got another format; the message says why
  2  Wrong usage
`;

/** The lines of one commit go out in one write. */
const log: Log = (_level, message) => {
	process.stdout.cork();
	process.stdout.write(`${message}\n`);
	setImmediate(() => process.stdout.uncork());
};

/** Keeps the directory up to date, and logs what changes. */
function follow(inbox: Inbox, directory: Directory, stop: (error: unknown) => void): Loop {
	let [told, seenAt] = ['', -Infinity];
	const tell = (state: string): void => {
		if (state !== told) log('info', `Shop Webhook receiver ${(told = state)}`);
	};
	const round = async (): Promise<number> => {
		await directory.reload();
		if (performance.now() - seenAt >= CLOCKS.signOfLifeMs) {
			await inbox.receivers.noteReceiver(Date.now());
			await directory.askForMissing();
			seenAt = performance.now();
		}
		tell(`serves ${quote(directory.paths.sort())}`);
		return 1000;
	};
	return new Loop(round, (error) => {
		// n8n has migrated the inbox. Started again, this process is the updated package's.
		if (error instanceof InboxRefusedError) stop(error);
		else tell(`cannot use its inbox and keeps trying: ${quote(describeError(error))}`);
	});
}

async function receive(inbox: Inbox, key: string, port: number, host: string): Promise<number> {
	const directory = new Directory(inbox, key, log);
	// In a new installation, the first trigger that is published makes the inbox.
	await directory.reload().catch((error: unknown) => {
		if (!(error instanceof InboxMissingError)) throw error;
	});
	if (directory.hasWrongKey) {
		throw new Error(
			inbox.location.kind === 'postgres'
				? 'The key is wrong: it opens none of the secrets in the inbox. Set SHOP_WEBHOOK_RECEIVER_KEY to the "Receiver Key" of the inbox credential in n8n.'
				: `The key is wrong: ${receiverKeyFile()} opens none of the secrets in the inbox. Put the former file back, or let n8n run for a minute, which seals them anew.`,
		);
	}
	const receiver = new Receiver(directory, new Health(inbox, directory), log);
	let stop: (error?: unknown) => void = () => {};
	const stopped = new Promise((resolve) => (stop = resolve));
	for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop());
	log('info', `Shop Webhook receiver listens at ${await receiver.listen(port, host)}`);
	const following = follow(inbox, directory, stop);
	following.wake();

	const failure = await stopped;
	following.stop();
	await receiver.close();
	if (failure) throw failure as Error;
	return 0;
}

/** Throws for wrong usage, with a message for the user. */
export function parseReceive(args: string[], env: NodeJS.ProcessEnv): () => Promise<number> {
	const { port, host } = parseArgs({
		args,
		options: {
			port: { type: 'string', default: '5680' },
			host: { type: 'string', default: '127.0.0.1' },
		},
	}).values;
	if (!/^\d+$/.test(port) || Number(port) > 65_535)
		throw new Error('--port must be a number up to 65535');
	if (!host) throw new Error('--host must be an address, such as 127.0.0.1');
	const config = postgresFrom(env);
	const givenKey = env.SHOP_WEBHOOK_RECEIVER_KEY?.trim() ?? '';
	if (config && givenKey.length < MIN_KEY_LENGTH) {
		throw new Error(
			`Set SHOP_WEBHOOK_RECEIVER_KEY to the "Receiver Key" of the inbox credential, at least ${MIN_KEY_LENGTH} characters`,
		);
	}
	return async () => {
		// Nothing here outlives a request, so a growing young heap would only double the memory.
		setFlagsFromString('--semi-space-growth-factor=1');
		// A log that nobody reads any more is no reason to refuse orders.
		process.stdout.on('error', () => {});
		const key = config ? givenKey : ensureReceiverKey();
		const asGuest = { migrates: false };
		const inbox = new Inbox(config ? new PostgresDatabase(config, asGuest) : openBuiltIn(asGuest));
		return await receive(inbox, key, Number(port), host).finally(async () => await inbox.close());
	};
}
