// The built sender, so that tests, demo and benchmark run what users run.
const { deliver, sign } = require('../../dist/nodes/ShopWebhook/sender/deliver');
const { sampleBody } = require('../../dist/nodes/ShopWebhook/sender/samples');
const { Shop } = require('../../dist/nodes/ShopWebhook/sender/shop');

const SECRET = 'test_secret';

/** A dispatch whose body is unique to its key. */
function dispatch(key, event = 'order.created', more = {}) {
	return { key, body: JSON.stringify({ ...sampleBody(event, key), ...more }) };
}

module.exports = { SECRET, deliver, sign, sampleBody, Shop, dispatch };
