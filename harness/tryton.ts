// A real ERP: Debian's Tryton on SQLite, behind nginx. It knows no idempotency keys, and accepts a
// reference twice.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';

import { freePort } from './process';
import { CACHE } from './provision';
import { Nginx, Service, type Upstreams } from './services';
import { range } from './wait';

export const LOGIN = ['admin', { password: 'throw-away-password' }] as const;
export const CONTEXT = { company: 1 };
/** The party that buys. The first one is the company itself. */
export const CUSTOMER = 2;
const PRODUCTS = 5;

export interface Call {
	method: string;
	params: unknown[];
}

/** The process, which keeps its data when it is killed and started again. */
class TrytonServer extends Service {
	protected prepare(): void {
		const config = [
			'[web]',
			`listen = 127.0.0.1:${this.port}`,
			'[database]',
			'uri = sqlite://',
			`path = ${this.folder}`,
		];
		fs.writeFileSync(path.join(this.folder, 'trytond.conf'), config.join('\n'));
		// Made by the user that Tryton runs as, so that it may write there.
		this.run('touch', ['erp.sqlite']);
		const database = path.join(this.folder, 'erp.sqlite');
		const version = this.run('trytond', ['--version']).trim().replace(/\s+/g, '-');
		const cached = path.join(CACHE, 'tryton', `${version}.sqlite`);
		if (fs.existsSync(cached)) return fs.writeFileSync(database, fs.readFileSync(cached));

		this.installSales();
		// Renamed into place, so that no other test finds half a file.
		fs.mkdirSync(path.dirname(cached), { recursive: true });
		fs.copyFileSync(database, `${cached}.${process.pid}`);
		fs.renameSync(`${cached}.${process.pid}`, cached);
	}

	/** Takes about half a minute. */
	private installSales(): void {
		fs.writeFileSync(path.join(this.folder, 'password'), LOGIN[1].password);
		const admin = ['trytond-admin', '-c', 'trytond.conf', '-d', 'erp'];
		const modules = ['-u', 'sale', '--activate-dependencies', '--email', 'admin@example.com'];
		this.run('env', ['TRYTONPASSFILE=password', ...admin, ...modules]);
	}

	start(): Promise<void> {
		return this.launch('trytond', ['-c', 'trytond.conf', '-d', 'erp', '-v'], /Running on/);
	}
}

class TrytonProxy extends Nginx {
	protected prepare({ relay }: Upstreams): void {
		const location = `location / { proxy_pass http://127.0.0.1:${relay}; }`;
		this.configure(`server { listen 127.0.0.1:${this.port}; ${location} }`);
	}
}

/** Calls go from nginx through a relay to the server. The relay notes them, and can lose answers. */
export class Tryton {
	/** Every JSON-RPC call that came through nginx, answered or not. */
	readonly calls: Call[] = [];
	/** The method whose next successful call gets a 502. Is unset when that has happened. */
	loseAnswerTo?: string;
	server!: TrytonServer;
	private proxy!: TrytonProxy;
	private authorization = '';
	private readonly relay = http.createServer((request, response) => {
		// nginx answers 502 to a closed connection, as it does to a refused one.
		this.forward(request, response).catch(() => response.destroy());
	});

	static async create(): Promise<Tryton> {
		const tryton = new Tryton();
		try {
			tryton.server = await TrytonServer.create();
			const relay = await freePort();
			await once(tryton.relay.listen(relay, '127.0.0.1'), 'listening');
			tryton.proxy = await TrytonProxy.create({ relay });
			await tryton.setUpCompany();
			return tryton;
		} catch (error) {
			await tryton.destroy();
			throw error;
		}
	}

	/** Where a workflow sends its calls. */
	get url(): string {
		return `${this.proxy.url}/erp/`;
	}

	async destroy(): Promise<void> {
		this.relay.close().closeAllConnections();
		for (const part of [this.proxy, this.server]) await part?.destroy();
	}

	/** Every record of a model, as Tryton itself has it. */
	async all<Row>(model: string, fields: string[]): Promise<Row[]> {
		return await this.call(`model.${model}.search_read`, [], 0, null, null, fields, CONTEXT);
	}

	/** Asks the server directly, so that no fault meant for the workflow hits the harness. */
	private async call<Result>(method: string, ...params: unknown[]): Promise<Result> {
		const response = await fetch(`http://127.0.0.1:${this.server.port}/erp/`, {
			method: 'POST',
			headers: { 'Content-Type': 'application/json', Authorization: this.authorization },
			body: JSON.stringify({ id: 1, method, params }),
		});
		const text = await response.text();
		if (!response.ok || 'error' in JSON.parse(text))
			throw new Error(`Tryton answered ${method} with ${response.status} ${text}`);
		return JSON.parse(text).result;
	}

	/** A company, a customer, and the products sku-1, sku-2 and so on. */
	private async setUpCompany(): Promise<void> {
		const [user, session] = await this.call<[number, string]>('common.db.login', ...LOGIN);
		this.authorization = `Session ${btoa(`${LOGIN[0]}:${user}:${session}`)}`;
		const create = (model: string, records: object[], context = {}): Promise<number[]> =>
			this.call(`model.${model}.create`, records, context);

		const [currency] = await create('currency.currency', [
			{ name: 'Euro', code: 'EUR', symbol: '€' },
		]);
		const [party] = await create('party.party', [{ name: 'Example Shop' }]);
		const [company] = await create('company.company', [{ party, currency }]);
		await this.call(
			'model.res.user.write',
			[user],
			{ companies: [['add', [company]]], company },
			{},
		);
		await create('party.party', [{ name: 'Sample Customer' }], CONTEXT);

		const isUnit = [['symbol', '=', 'u']];
		const [unit] = await this.call<number[]>('model.product.uom.search', isUnit, 0, 1, null, {});
		const products = range(PRODUCTS).map((n) => ({
			name: `Product ${n + 1}`,
			type: 'goods',
			salable: true,
			default_uom: unit,
			sale_uom: unit,
			list_price: { __class__: 'Decimal', decimal: '12.50' },
			products: [['create', [{ suffix_code: `sku-${n + 1}` }]]],
		}));
		await create('product.template', products, CONTEXT);
	}

	private async forward(
		request: http.IncomingMessage,
		response: http.ServerResponse,
	): Promise<void> {
		const { method, url, headers } = request;
		const body = await buffer(request);
		const call: Call | undefined = method === 'POST' ? JSON.parse(body.toString()) : undefined;
		if (call) this.calls.push(call);

		const target = { host: '127.0.0.1', port: this.server.port, path: url, agent: false };
		const answer = await new Promise<http.IncomingMessage>((resolve, reject) =>
			http
				.request({ ...target, method, headers }, resolve)
				.on('error', reject)
				.end(body),
		);
		const bytes = await buffer(answer);
		const chosen = call && call.method === this.loseAnswerTo;
		// Tryton commits before it answers, and a refusal is a 200 without `result`.
		if (chosen && answer.statusCode === 200 && 'result' in JSON.parse(bytes.toString())) {
			this.loseAnswerTo = undefined;
			response.destroy();
		} else response.writeHead(answer.statusCode ?? 502, answer.headers).end(bytes);
	}
}
