import { createHash } from 'node:crypto';

import { SECRET } from '../../harness/shop';
import { examine } from '../../nodes/ShopWebhook/intake/examine';
import { rejectionsWarning } from '../../nodes/ShopWebhook/messages/senderWarnings';
import { roleOf } from '../../nodes/ShopWebhook/policy/orders/ordering';
import { onceAs } from '../../nodes/ShopWebhook/policy/orders/mention';
import { listOutputs } from '../../nodes/ShopWebhook/policy/outputs';
import { SENDERS } from '../../nodes/ShopWebhook/senders';
import { sampleBody } from '../../nodes/ShopWebhook/senders/samples';
import { toCredential } from '../../nodes/ShopWebhook/verify/credential';
import { digest, hmac, shopify, standard, stripe, WHSEC, wooCommerce } from '../support/senders';

const check = (scheme, { headers, body }, credential = {}, laterMs = 0) =>
	examine(
		{ headers, raw: Buffer.from(body) },
		toCredential({ scheme, secret: SECRET, ...credential }),
		{ nowMs: Date.now() + laterMs, windowSeconds: 300 },
	);
const verdict = (...args) => check(...args).outcome?.verdict ?? 'genuine';
const withHeaders = (request, more) => ({ ...request, headers: { ...request.headers, ...more } });
const sha256 = (text) => createHash('sha256').update(text).digest('hex');

describe('signatures', () => {
	const EACH = [
		['stripe', stripe({ id: 'e' }), 'stripe-signature', 'v1=0a,', {}],
		['shopify', shopify('t', 'i', {}), 'x-shopify-hmac-sha256', 'AAAA, ', {}],
		['woocommerce', wooCommerce('t', {}), 'x-wc-webhook-signature', 'AAAA, ', {}],
		['standardWebhooks', standard('i', {}), 'webhook-signature', 'v1,AAAA ', { secret: WHSEC }],
		['standardWebhooks', standard('i', {}), 'webhook-signature', 'v1a,AA, ', { secret: WHSEC }],
		['hmac', hmac({}), 'x-signature', '0a,', {}],
		['hmac', hmac({}, {}, 'x-signature', 'v='), 'x-signature', 'v=0a;', { signaturePrefix: 'v=' }],
	];

	test.each(EACH)('%s: one right among several is enough', (scheme, sent, name, other, more) => {
		const several = withHeaders(sent, { [name]: other + sent.headers[name] });
		expect(verdict(scheme, several, more)).toBe('genuine');
		expect(verdict(scheme, several, { ...more, secret: 'whsec_b3RoZXI=' })).toBe('signatureWrong');
	});

	test('a signed time must be recent, and a signed id must be the one sent', () => {
		const [message, secret] = [standard('a', { type: 'ß😀' }), { secret: WHSEC }];
		expect([
			verdict('stripe', stripe({}), {}, 400_000),
			verdict('standardWebhooks', message, secret, 400_000),
			verdict('standardWebhooks', withHeaders(message, { 'webhook-id': 'b' }), secret),
			verdict('standardWebhooks', message, { secret: 'whsec_' }),
		]).toEqual(['outsideWindow', 'outsideWindow', 'signatureWrong', 'credentialUnusable']);
	});

	test('a secret is taken as it is shown: as Base64 or as text, or with HTML entities', () => {
		const [bare, text] = [WHSEC.slice(6), 'abcd1234abcd1234'];
		const asText = standard('a', {}, 'webhook', Buffer.from(text).toString('base64'));
		const keyed = hmac({}, { 'x-signature': digest('{}', 'hex', Buffer.from(bare, 'base64')) });
		expect([
			verdict('standardWebhooks', standard('a', {}), { secret: bare }),
			verdict('standardWebhooks', asText, { secret: text }),
			verdict('hmac', keyed, { secret: bare }),
			verdict('woocommerce', wooCommerce('t', {}, {}, `a&b<"'&lt;`), {
				secret: 'a&amp;b&lt;&quot;&#039;&amp;lt;',
			}),
			verdict('woocommerce', wooCommerce('t', {}, {}, 'a&b<'), { secret: 'a&b<' }),
		]).toEqual(Array(5).fill('genuine'));
	});

	test('HMAC: header, encoding and prefix can be chosen, and there is no replay guard', () => {
		expect(check('hmac', hmac({})).verified).toEqual({ ok: true, usedPreviousSecret: false });
		const custom = { signatureHeader: 'X-Hub', signatureEncoding: 'base64', signaturePrefix: 's=' };
		const sent = (prefix) => ({
			body: '{}',
			headers: { 'x-hub': prefix + digest('{}', 'base64') },
		});
		expect([verdict('hmac', sent('s='), custom), verdict('hmac', sent('t:'), custom)]).toEqual([
			'genuine',
			'signatureMalformed',
		]);
	});

	test('a secret that is shown in hex is also taken as those bytes', () => {
		const secret = '00ff7f80a1b2c3d4e5f60718293a4b5c';
		const signed = (key) => hmac({}, { 'x-signature': digest('{}', 'hex', key) });
		const keys = [Buffer.from(secret, 'hex'), secret, Buffer.from(secret.slice(2), 'hex')];
		expect(keys.map((key) => verdict('hmac', signed(key), { secret }))).toEqual([
			'genuine',
			'genuine',
			'signatureWrong',
		]);
	});

	test("Shopify's headers are also taken without X-", () => {
		const domain = { 'x-shopify-shop-domain': 'tea.myshopify.com', 'x-shopify-test': 'true' };
		const { body, headers } = shopify('orders/create', 'id-1', {}, domain);
		const bare = Object.entries(headers).map(([name, value]) => [name.slice(2), value]);
		const examined = check('shopify', { body, headers: Object.fromEntries(bare) });
		expect(examined.identity).toEqual({ name: 'orders/create', key: 'id-1', test: true });
		expect(examined.headers).toEqual({
			'shopify-topic': 'orders/create',
			'shopify-webhook-id': 'id-1',
			'shopify-shop-domain': 'tea.myshopify.com',
			'shopify-test': 'true',
		});
	});

	test.each([
		['', 'base64', {}, 'set "Signature Encoding" to "Base64".'],
		['', 'hex', { signatureEncoding: 'base64' }, 'set "Signature Encoding" to "Hex".'],
		['sha256=', 'hex', {}, 'set "Signature Prefix" to "sha256=".'],
		['', 'hex', { signaturePrefix: 'v1=' }, 'empty "Signature Prefix".'],
		[
			's:',
			'base64',
			{},
			'set "Signature Encoding" to "Base64", and set "Signature Prefix" to "s:".',
		],
	])('a right signature as %j and %s is refused with the setting to change', (...row) => {
		const [prefix, encoding, credential, advice] = row;
		const sent = hmac({}, { 'x-signature': prefix + digest('{}', encoding) });
		expect(check('hmac', sent, credential).outcome).toMatchObject({
			verdict: 'signatureMalformed',
			fix: `The signature is right, but is written in another way. In the credential, ${advice}`,
		});
		const forged = check('hmac', sent, { ...credential, secret: 'other' }).outcome;
		expect(forged.fix).not.toMatch('is right');
	});

	test.each([
		['Ecwid', { 'x-ecwid-webhook-signature': 'AAAA' }, '{"eventId":"1"}'],
		['Ecwid', { 'x-ecwid-webhook-signature': 'AAAA', 'x-signature': 'aa' }, '{}'],
		['Adyen', {}, '{"live":"false","notificationItems":[]}'],
		['Mollie', {}, 'id=tr_invented1'],
		['Adobe', { 'x-adobe-digital-signature-1': 'AAAA' }, '{}'],
	])('%s is told that it cannot be verified', (name, headers, body) => {
		const { outcome } = check('hmac', { headers, body });
		expect(outcome.verdict).toBe('senderUnsupported');
		expect(outcome.fix).toMatch(new RegExp(`^(?!.*secret).*${name}.*cannot verify`));
	});

	test("only WooCommerce's exact ping goes without a signature", () => {
		const unsigned = (scheme, body) => verdict(scheme, { headers: {}, body });
		expect(unsigned('woocommerce', 'webhook_id=12')).toBe('ping');
		expect(unsigned('woocommerce', 'webhook_id=12&x=1')).toBe('signatureMissing');
		expect(unsigned('shop', 'webhook_id=12')).toBe('signatureMissing');
	});
});

describe('name, key and test flag', () => {
	const identity = (content, credential, headers?) =>
		check('hmac', hmac(content, headers), credential).identity;

	test('come from where the credential says', () => {
		const told = {
			eventFrom: 'header: X-Kind',
			keyFrom: 'body:ids.0',
			testFrom: 'body:env=Sandbox',
		};
		const body = '{"type":"no","ids":[8202522731445525542],"env":"sandbox"}';
		expect(identity(body, told, { 'x-kind': 'sale' })).toMatchObject({
			name: 'sale',
			key: '8202522731445525542',
			test: true,
		});
		const flags = [true, 'true', 1, 'yes', false, 'false', 0, null, {}];
		expect(flags.filter((flag) => identity({ flag }, { testFrom: 'body:flag' }).test)).toEqual(
			flags.slice(0, 4),
		);
	});

	test('a place that is no place, or holds a secret, makes the credential unusable', () => {
		for (const keyFrom of ['id', 'body:', 'header:a b', 'header:X-Signature', 'header:Cookie'])
			expect(verdict('hmac', hmac({}), { keyFrom })).toBe('credentialUnusable');
	});

	test('without a choice, the keys are those of 0.1.0', () => {
		expect(identity({ id: 1 }, {}).key).toBe(sha256('{"id":1}'));
		expect(check('woocommerce', wooCommerce('order.updated', { id: 1 })).identity.key).toBe(
			sha256('order.updated\n\n{"id":1}'),
		);
	});

	test('WooCommerce: a repeated order is the same event, and a repeated deletion is not', () => {
		const key = (topic, id) =>
			check('woocommerce', wooCommerce(topic, { id: 1 }, { 'x-wc-webhook-delivery-id': id }))
				.identity.key;
		expect(key('order.created', 'a')).not.toBe(key('order.updated', 'a'));
		expect(key('order.created', 'a')).toBe(key('order.created', 'b'));
		expect(key('order.deleted', 'a')).not.toBe(key('order.deleted', 'b'));
	});

	test('WooCommerce: a coupon, which has a code, is no error', () => {
		const coupon = wooCommerce('coupon.created', { id: 3, code: 'TEN', message: 'Hello' });
		expect(check('woocommerce', coupon).identity.name).toBe('coupon.created');
	});
});

test("the item's headers hold no signature or authentication, whatever those are called", () => {
	const sent = hmac({}, { 'x-request-id': 'key', 'x-kind': 'sale', cookie: 'c' }, 'user-agent');
	const credential = {
		signatureHeader: 'User-Agent',
		eventFrom: 'header:X-Kind',
		...{ authentication: 'header', headerName: 'X-Request-Id', headerValue: 'key' },
	};
	expect(check('hmac', sent, credential).headers).toEqual({ 'x-kind': 'sale' });
});

test.each([
	['hmac', 'checkout.order.placed', 'opens'],
	['hmac', 'order_created', 'opens'],
	['hmac', 'order_refunded', 'follows'],
	['hmac', 'draft_order.created', null],
	['standardWebhooks', 'store/order/created', 'opens'],
	['standardWebhooks', 'store/order/statusUpdated', 'follows'],
	['shopify', 'refunds/create', 'follows'],
	['shopify', 'draft_orders/create', null],
])('for %s, %s has the role %s', (sender, name, role) => {
	const happening = onceAs(name, { sender, oncePerOrder: [] });
	expect(roleOf({ name, happening }, SENDERS[sender]).role).toBe(role);
});

test.each([
	['shop', 'after 10 failures'],
	['shopify', 'deletes a subscription'],
	['stripe', 'three days'],
	['woocommerce', 'seventh failure'],
	['hmac', 'up to it'],
])("refusals of %s are told with that sender's rules", (sender, rule) => {
	const told = (inRow, lost) => rejectionsWarning(sender, { inRow, lost, fix: '' })?.message;
	expect(told(3, 0)).toMatch(rule);
	expect([told(1, 0), Boolean(told(1, 1))]).toEqual([undefined, sender === 'woocommerce']);
});

test.each(['shop', 'shopify', 'woocommerce', 'stripe'])(
	"each of %s's outputs has a sample in that sender's shape",
	(routing) => {
		const events = listOutputs({ routing }).flatMap(({ pattern }) => pattern ?? []);
		const samples = events.map((event) =>
			sampleBody(routing, { event, key: 'k', order: '1', test: true }),
		);
		expect(samples.map(({ isStandIn }) => isStandIn)).toEqual([false, false, false]);
		expect('order' in samples[0].body).toBe(routing === 'shop');
	},
);

test.each(Object.entries(SENDERS))(
	'each usual event of %s has a sample',
	(name, { connection, outputs = [] }) => {
		const events = [...(connection?.usualTopics ?? []), ...outputs.map(([, event]) => event)];
		const lacking = events.filter(
			(event) => sampleBody(name, { event, key: 'k', order: '1', test: true }).isStandIn,
		);
		expect(lacking).toEqual([]);
	},
);
