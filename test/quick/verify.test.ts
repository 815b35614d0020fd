import fc from 'fast-check';
import Stripe from 'stripe';

import { sign } from '../../harness/shop';
import { examine } from '../../nodes/ShopWebhook/intake/examine';
import { SENDERS } from '../../nodes/ShopWebhook/senders';
import { toCredential } from '../../nodes/ShopWebhook/verify/credential';

const T = 1_700_000_000;
const SECRET = 'test_secret';
const BODY = String.raw`{"event":"order.created","url":"https:\/\/shop.example\/o\/1","name":"M\u00fcller","total":10.0}`;
const V1 = '52b2d4ab2d47944056f8e921391ab0e2ea2bb21dd3cbeb345416fb272e5b5af0';
const SEEDED = { seed: 20260101, numRuns: 500 };

/** The one valid delivery, with changes. */
function check({
	signature = `t=${T},v1=${V1}`,
	body = BODY,
	now = T,
	headers = {},
	...credential
} = {}) {
	const request = {
		headers: { 'x-shop-signature': signature, ...headers },
		raw: Buffer.from(body),
	};
	return examine(request, toCredential({ secret: SECRET, ...credential }), {
		nowMs: now * 1000 + 999,
		windowSeconds: 300,
	});
}
const verdict = (change?) => check(change).outcome?.verdict ?? 'genuine';

describe("the shop's signature", () => {
	test('is checked over the bytes as sent', () => {
		expect(check().body).toMatchObject({ name: 'Müller', total: 10 });
		expect(sign(SECRET, BODY, T)).toBe(`t=${T},v1=${V1}`);
	});

	test.each([
		['two v1 values, one right', { signature: `t=${T},v1=${'0'.repeat(64)},v1=${V1}` }],
		['an extra v0', { signature: `t=${T},v0=abc,v1=${V1}` }],
		['spaces after commas', { signature: `t=${T}, v1=${V1}` }],
		['upper-case hex', { signature: `t=${T},v1=${V1.toUpperCase()}` }],
		['a time 300 s behind', { now: T + 300 }],
		['a time 300 s ahead', { now: T - 300 }],
		['a secret pasted with a newline', { secret: `${SECRET}\n` }],
		['a secret pasted with a space', { secret: `${SECRET} ` }],
		['the secret a&b<c>;$d', { secret: 'a&b<c>;$d', signature: sign('a&b<c>;$d', BODY, T) }],
	])('is accepted with %s', (_name, change) => expect(verdict(change)).toBe('genuine'));

	test.each([
		['no header', { signature: '' }, 'signatureMissing'],
		['no t', { signature: `v1=${V1}` }, 'signatureMalformed'],
		['a t that is no number', { signature: `t=1e9,v1=${V1}` }, 'signatureMalformed'],
		['only a v0', { signature: `t=${T},v0=${V1}` }, 'signatureMalformed'],
		['a short v1', { signature: `t=${T},v1=${V1.slice(2)}` }, 'signatureWrong'],
		['a long v1', { signature: `t=${T},v1=${V1}zz` }, 'signatureWrong'],
		[
			'a re-serialised body',
			{ signature: sign(SECRET, JSON.stringify(JSON.parse(BODY)), T) },
			'signatureWrong',
		],
		['the empty previous secret', { signature: sign('', BODY, T) }, 'signatureWrong'],
		['a wrong secret and an old time', { secret: 'other', now: T + 999 }, 'signatureWrong'],
		['a wrong secret and broken JSON', { body: '{' }, 'signatureWrong'],
		['a time 301 s behind', { now: T + 301 }, 'outsideWindow'],
		['a time 301 s ahead', { now: T - 301 }, 'outsideWindow'],
		['an empty secret', { secret: ' ', signature: sign('', BODY, T) }, 'credentialUnusable'],
		['an unknown scheme', { scheme: 'constructor' }, 'credentialUnusable'],
	])('is refused with %s', (_name, change, expected) => expect(verdict(change)).toBe(expected));

	test('names the clock difference', () => {
		expect(check({ now: T + 412 }).outcome.fix).toMatch('412 s behind');
		expect(check({ now: T - 412 }).outcome.fix).toMatch('412 s ahead');
	});

	test('may be made with the previous secret', () => {
		expect(check({ secret: 'new', previousSecret: SECRET }).verified.usedPreviousSecret).toBe(true);
		expect(check({ previousSecret: 'old' }).verified.usedPreviousSecret).toBe(false);
	});

	test("made by Stripe's library is accepted, for any body and secret", () => {
		const agrees = (value, secret) => {
			const payload = JSON.stringify({ value });
			const signature = Stripe.webhooks.generateTestHeaderString({ payload, secret, timestamp: T });
			return verdict({ signature, body: payload, secret }) === 'genuine';
		};
		fc.assert(
			fc.property(fc.string({ unit: 'grapheme' }), fc.stringMatching(/^[!-~]{1,80}$/), agrees),
			SEEDED,
		);
	});

	test('is refused after any change to a byte of body, time or secret', () => {
		const flip = (text, at, bits) => {
			const bytes = Buffer.from(text);
			bytes[at % bytes.length] ^= bits;
			return bytes;
		};
		const refused = (at, bits) => {
			const changes = [
				{ body: flip(BODY, at, bits) },
				{ signature: `t=${flip(String(T), at, bits).toString('latin1')},v1=${V1}` },
				{ secret: flip(SECRET, at, bits).toString('latin1') },
			];
			return changes.every((change) => /^signature(Wrong|Malformed)$/.test(verdict(change)));
		};
		fc.assert(fc.property(fc.nat(), fc.integer({ min: 1, max: 255 }), refused), SEEDED);
	});
});

test('no header makes any scheme throw, or lets a delivery in', () => {
	const piece = fc.oneof(
		fc.constantFrom('t=', 'v1=', 'v1,', ',', ' ', '=', String(T), 'Basic '),
		fc.string({ unit: 'binary' }),
	);
	const value = fc.array(piece).map((pieces) => pieces.join(''));
	const refused = (text, scheme, authentication) => {
		const credential = {
			scheme,
			authentication,
			secret: 'whsec_c2VjcmV0',
			user: 'u',
			token: 't',
			headerName: 'k',
			headerValue: 'v',
		};
		const headers = new Proxy({}, { get: () => text });
		const clock = { nowMs: T * 1000, windowSeconds: 300 };
		return (
			examine({ headers, raw: Buffer.from(BODY) }, toCredential(credential), clock).kind ===
			'turnedAway'
		);
	};
	const authentications = fc.constantFrom('none', 'basic', 'bearer', 'header');
	fc.assert(
		fc.property(value, fc.constantFrom(...Object.keys(SENDERS)), authentications, refused),
		SEEDED,
	);
});

describe.each([
	[
		'basic',
		{ user: 'shop', password: 'pä:ss' },
		'authorization',
		`basic ${Buffer.from('shop:pä:ss').toString('base64')}`,
	],
	['bearer', { token: 'tok' }, 'authorization', 'Bearer tok'],
	['header', { headerName: 'X-Api-Key', headerValue: 'key' }, 'x-api-key', 'key'],
])('extra authentication: %s', (authentication, fields, name, value) => {
	const withHeader = (sent, more = {}) =>
		verdict({ authentication, ...fields, headers: { [name]: sent }, ...more });
	test('right', () => expect(withHeader(value)).toBe('genuine'));
	test('missing', () => expect(withHeader(undefined)).toBe('authenticationMissing'));
	test('wrong', () => expect(withHeader(`${value}x`)).toBe('authenticationWrong'));
	test('never replaces the signature', () =>
		expect(withHeader(value, { secret: 'x' })).toBe('signatureWrong'));
	test('left empty', () => expect(verdict({ authentication })).toBe('credentialUnusable'));
});
