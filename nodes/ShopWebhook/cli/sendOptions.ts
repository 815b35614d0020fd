import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';

import { isSender, namesOfSenders, SENDERS } from '../senders';
import { sampleBody } from '../senders/samples';
import type { Authentication, Dispatch, Target } from './deliver';

export const SEND_HELP = `Usage: shop-webhook send <url> [options]

Signs an event as a sender does, and sends it.

  --sender <name>    ${Object.keys(SENDERS).join(', ')} (default: shop)
  --event <name>     Send an invented sample of this event (default: the one that opens an order)
  --order <number>   The sample's order number (default: 4711; counts up with --count)
  --test             Mark the sample as a test dispatch
  --file <path>      Send this file's bytes instead of a sample; - for standard input.
                     These senders need --event too: ${namesOfSenders((one) => one.namesEventInHeader).join(', ')}
  --key <key>        The idempotency key (default: a new one for each event)
  --count <n>        Send n events, one after the other (default: 1)
  --rate <n>         At most n new events a second
  --as-shop          Send up to 10 side by side, and retry and give up as the sender does. The shop
                     retries after 1, 5, 15 and 60 minutes, and stops after 10 failures in a row.
  --speed <factor>   Let those minutes pass this many times faster (default: 600)
  --timeout <s>      Wait so many seconds for an answer (default: 30)
  -h, --help         Show this text

For hmac, as in the credential:
  --signature-header <name>, --signature-encoding <hex|base64>, --signature-prefix <text>

Environment:
  SHOP_WEBHOOK_SECRET   The endpoint's secret (required)
  SHOP_WEBHOOK_BASIC    user:password, for Basic authentication
  SHOP_WEBHOOK_TOKEN    A bearer token
  SHOP_WEBHOOK_HEADER   Name: value, for an API key

Exit codes:
  0  Every event was answered with 2xx
  1  An event was not delivered
  2  Wrong usage
  3  The sender would have given up on the endpoint
`;

export interface SendOptions {
	target: Target;
	count: number;
	/** New events a second. */
	rate: number;
	dispatch(index: number): Dispatch;
	/** Set when acting as the shop. */
	speed?: number;
}

function readAuthentication(env: NodeJS.ProcessEnv): Authentication | undefined {
	const read = (name: string, form: RegExp, expected: string): string[] | undefined => {
		const value = env[name]?.trim();
		const parts = value ? form.exec(value)?.slice(1) : undefined;
		// The message leaves the value out, since it is a secret.
		if (value && !parts) throw new Error(`${name} must be ${expected}`);
		return parts;
	};
	const basic = read('SHOP_WEBHOOK_BASIC', /^([^:]+):(.*)$/, 'user:password');
	const bearer = read('SHOP_WEBHOOK_TOKEN', /^([ -~]+)$/, 'one line of ASCII');
	const header = read('SHOP_WEBHOOK_HEADER', /^([\w-]+): *([ -~]+)$/, 'Name: value');
	if ([basic, bearer, header].filter(Boolean).length > 1) {
		throw new Error('Set only one kind of extra authentication');
	}
	if (basic) return { kind: 'basic', user: basic[0], password: basic[1] };
	if (bearer) return { kind: 'bearer', token: bearer[0] };
	return header && { kind: 'header', name: header[0], value: header[1] };
}

/** Throws for wrong usage, with a message for the user. */
export function parseSend(args: string[], env: NodeJS.ProcessEnv): SendOptions {
	const text = { type: 'string' } as const;
	const flag = { type: 'boolean' } as const;
	const { values, positionals } = parseArgs({
		args,
		allowPositionals: true,
		options: {
			sender: { type: 'string', default: 'shop' },
			'signature-header': text,
			'signature-encoding': { type: 'string', default: 'hex' },
			'signature-prefix': text,
			event: text,
			order: text,
			test: flag,
			file: text,
			key: text,
			count: text,
			rate: text,
			'as-shop': flag,
			speed: text,
			timeout: text,
		},
	});

	const [url] = positionals;
	if (positionals.length !== 1) throw new Error('Expected: shop-webhook send <url>');
	if (!/^https?:\/\/[^@/]+(\/|$)/.test(url) || !URL.canParse(url)) {
		throw new Error('The URL must start with http:// or https://, and hold no login');
	}
	const secret = env.SHOP_WEBHOOK_SECRET?.trim();
	if (!secret) throw new Error("Set SHOP_WEBHOOK_SECRET to the endpoint's secret");
	const {
		sender: scheme,
		'signature-encoding': signatureEncoding,
		test = false,
		order = '4711',
	} = values;
	if (!isSender(scheme))
		throw new Error(`--sender must be one of: ${Object.keys(SENDERS).join(', ')}`);
	if (signatureEncoding !== 'hex' && signatureEncoding !== 'base64')
		throw new Error('--signature-encoding must be hex or base64');
	const { samples, orders, namesEventInHeader: namedInHeader = false } = SENDERS[scheme];
	if (test && !values.file && !samples.testMark)
		throw new Error('This sender has no mark for a test, so --test would send a real event');
	if (values.file && (values.order || test || namedInHeader !== Boolean(values.event))) {
		throw new Error(
			`A file is sent as it is, so --file goes without --order and --test, and ${namedInHeader ? 'with' : 'without'} --event`,
		);
	}
	const positive = (name: 'count' | 'rate' | 'speed' | 'timeout', fallback: number): number => {
		const value = Number(values[name] ?? fallback);
		if (value > 0 && value <= 1_000_000) return value;
		throw new Error(`--${name} must be a number above 0, at most 1000000`);
	};

	const file = values.file && new Uint8Array(readFileSync(values.file === '-' ? 0 : values.file));
	const dispatch = (index: number): Dispatch => {
		const key = values.key ?? randomUUID();
		if (file) return { key, body: file, event: values.event };
		const number =
			index === 0
				? order
				: /^\d+$/.test(order)
					? String(BigInt(order) + BigInt(index))
					: `${order}-${index}`;
		const occasion = {
			event: values.event ?? orders.openingEvent,
			key,
			order: number,
			test,
		};
		// Two equal bodies of the shop in one second would look like a captured request sent again.
		const unique = scheme === 'shop' && { dispatch_id: randomUUID() };
		return {
			...occasion,
			body: JSON.stringify({ ...sampleBody(scheme, occasion).body, ...unique }),
		};
	};
	return {
		target: {
			url,
			secret,
			scheme,
			signatureEncoding,
			signatureHeader: values['signature-header'],
			signaturePrefix: values['signature-prefix'],
			authentication: readAuthentication(env),
			timeoutMs: Math.ceil(positive('timeout', 30) * 1000),
		},
		count: Math.ceil(positive('count', 1)),
		rate: positive('rate', 1_000_000),
		dispatch,
		speed: values['as-shop'] ? positive('speed', 600) : undefined,
	};
}
