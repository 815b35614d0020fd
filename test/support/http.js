const { once } = require('node:events');
const http = require('node:http');
const { text } = require('node:stream/consumers');

const { SECRET, sign } = require('./shop');
const { sleep } = require('./wait');

/** A POST with exactly these headers, and the body in exactly these chunks. */
async function postRaw(url, chunks, headers) {
	const given = Object.entries(headers).filter(([, value]) => value !== undefined);
	const request = http.request(url, {
		method: 'POST',
		headers: Object.fromEntries(given),
		agent: false,
	});
	const answered = once(request, 'response');
	request.on('error', () => {});
	for (const chunk of chunks.slice(0, -1)) {
		request.write(chunk);
		await sleep(100);
	}
	request.end(chunks.at(-1));
	const [response] = await answered;
	return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

const shopHeaders = (key, body, time) => ({
	'Content-Type': 'application/json',
	'X-Shop-Signature': sign(SECRET, body, time),
	'X-Idempotency-Key': key,
});

const postSigned = (url, key, body, headers) =>
	postRaw(url, [body], { ...shopHeaders(key, body), ...headers });

module.exports = { postRaw, postSigned, shopHeaders };
