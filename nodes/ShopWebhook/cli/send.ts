import { deliver, type Delivered, type Dispatch } from './deliver';
import type { SendOptions } from './sendOptions';
import { Shop } from './shop';

function report({ key }: Dispatch, { status, text }: Delivered): void {
	const answer = text.replace(/\p{Cc}+/gu, ' ').slice(0, 200);
	process.stdout.write(`${key} ${status ?? 'no answer:'} ${answer}\n`);
}

export async function send({ target, count, dispatch, speed }: SendOptions): Promise<number> {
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
