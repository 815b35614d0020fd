import { setTimeout as sleep } from 'node:timers/promises';

import { senderOf } from '../senders';
import { deliver, type Delivered, type Dispatch } from './deliver';
import type { SendOptions } from './sendOptions';
import { Shop } from './shop';

function report({ key }: Dispatch, { status, text }: Delivered): void {
	const answer = text.replace(/\p{Cc}+/gu, ' ').slice(0, 200);
	process.stdout.write(`${key} ${status ?? 'no answer:'} ${answer}\n`);
}

export async function send(options: SendOptions): Promise<number> {
	const { target, count, dispatch, speed, rate } = options;
	const shop = speed === undefined ? undefined : new Shop(target, { speed, onDelivery: report });
	const startedAt = performance.now();
	let allDelivered = true;

	for (let index = 0; index < count && !shop?.switchedOff; index++) {
		const earlyMs = startedAt + (1000 * index) / rate - performance.now();
		if (earlyMs > 0) await sleep(earlyMs);
		const next = dispatch(index);
		if (shop) await shop.dispatch(next);
		else {
			const result = await deliver(target, next);
			report(next, result);
			allDelivered &&= result.ok;
		}
	}
	if (shop) allDelivered = await shop.finish();
	if (shop?.switchedOff) {
		process.stderr.write(
			`The sender would give up on this endpoint. ${senderOf(target.scheme).retries.rules}\n`,
		);
		return 3;
	}
	return allDelivered ? 0 : 1;
}
