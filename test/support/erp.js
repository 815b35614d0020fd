const { once } = require('node:events');
const http = require('node:http');
const { text } = require('node:stream/consumers');

/** The other systems of a test. Each path can answer, fail or hang, and remembers what it took. */
class Erp {
	calls = new Map();
	failing = new Set();
	held = new Map();

	static async create() {
		const erp = new Erp();
		erp.server = http.createServer((request, response) =>
			erp.handle(request, response).catch(() => {}),
		);
		await once(erp.server.listen(0, '127.0.0.1'), 'listening');
		erp.url = `http://127.0.0.1:${erp.server.address().port}`;
		return erp;
	}

	async handle(request, response) {
		const name = request.url.slice(1);
		const body = JSON.parse((await text(request)) || '{}');
		if (this.failing.has(name)) return response.writeHead(503).end('{"error":"down"}');
		this.got(name).push(Object.defineProperty(body, 'headers', { value: request.headers }));
		await this.held.get(name)?.(body);
		response.writeHead(200, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
	}

	got(name) {
		if (!this.calls.has(name)) this.calls.set(name, []);
		return this.calls.get(name);
	}

	/** Takes calls to this path, but answers none until the returned function is called. */
	block(name, only = () => true) {
		const { promise, resolve } = Promise.withResolvers();
		this.held.set(name, (body) => only(body) && promise);
		return resolve;
	}

	close() {
		this.server.close().closeAllConnections();
	}
}

module.exports = { Erp };
