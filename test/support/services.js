// Throw-away Postgres, Redis and nginx, started from their binaries on free loopback ports.
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');

const { freePort, Process } = require('./process');
const { until } = require('./wait');

function findBinary(name) {
	const folders = [
		...fs.globSync('/usr/lib/postgresql/*/bin'),
		...process.env.PATH.split(':'),
		'/usr/sbin',
	];
	return folders.map((folder) => path.join(folder, name)).find(fs.existsSync);
}

function binary(name) {
	const found = findBinary(name);
	if (found) return found;
	throw new Error(
		`${name} is missing. On Debian: apt-get install postgresql redis-server nginx-light openssl`,
	);
}

// Postgres refuses to run as root.
const USER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

class Service extends Process {
	static async create(...args) {
		const service = new this();
		service.port = await freePort();
		service.folder = fs.mkdtempSync(path.join(os.tmpdir(), 'shop-webhook-service-'));
		if (USER.uid) fs.chownSync(service.folder, USER.uid, USER.gid);
		service.options = { ...USER, cwd: service.folder };
		service.prepare?.(...args);
		await service.start();
		return service;
	}

	run(name, args) {
		execFileSync(binary(name), args, { ...this.options, stdio: 'pipe' });
	}

	async serve(name, args, ready) {
		const seen = this.log.length;
		this.spawn(binary(name), args, this.options);
		await until(() => ready.test(this.log.slice(seen)) || this.child.exitCode !== null);
		if (this.child.exitCode !== null) throw new Error(`${name} did not start:\n${this.log}`);
	}

	async destroy() {
		await this.stop('SIGINT');
		fs.rmSync(this.folder, { recursive: true, force: true });
	}
}

class Postgres extends Service {
	prepare() {
		this.run('initdb', [
			'-D',
			'data',
			'-U',
			'postgres',
			'-A',
			'trust',
			'-E',
			'UTF8',
			'--locale=C',
			'--no-sync',
		]);
		const subject = ['-subj', '/CN=inbox', '-addext', 'subjectAltName=IP:127.0.0.1'];
		const files = ['-keyout', 'data/server.key', '-out', 'data/server.crt'];
		this.run('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, ...files]);
		this.certificate = fs.readFileSync(path.join(this.folder, 'data/server.crt'), 'utf8');
		this.config = {
			host: '127.0.0.1',
			port: this.port,
			database: 'postgres',
			user: 'postgres',
			password: 'unused',
		};
		this.n8nEnv = {
			DB_TYPE: 'postgresdb',
			DB_POSTGRESDB_HOST: '127.0.0.1',
			DB_POSTGRESDB_PORT: String(this.port),
			DB_POSTGRESDB_DATABASE: 'postgres',
			DB_POSTGRESDB_USER: 'postgres',
		};
	}

	start() {
		const args = [
			'-D',
			'data',
			'-h',
			'127.0.0.1',
			'-p',
			String(this.port),
			'-k',
			'',
			'-c',
			'ssl=on',
		];
		return this.serve('postgres', args, /ready to accept connections/);
	}
}

/** Keeps nothing on disk, so it restarts empty. */
class Redis extends Service {
	start() {
		const args = ['--bind', '127.0.0.1', '--port', String(this.port), '--save', ''];
		return this.serve('redis-server', args, /Ready to accept/);
	}
}

/** Runs examples/nginx.conf, with its addresses changed and without TLS. */
class Nginx extends Service {
	prepare(n8nPort) {
		const example = fs
			.readFileSync(path.join(__dirname, '../../examples/nginx.conf'), 'utf8')
			.replace('443 ssl', `127.0.0.1:${this.port}`)
			.replace(/ssl_certificate.*/g, '')
			.replaceAll('127.0.0.1:5678', `127.0.0.1:${n8nPort}`);
		const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
			(kind) => `${kind}_temp_path ${kind};`,
		);
		const config = `daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
			http { access_log off; ${temporary.join(' ')} ${example} }`;
		fs.writeFileSync(path.join(this.folder, 'nginx.conf'), config);
	}

	start() {
		return this.serve('nginx', ['-p', this.folder, '-c', 'nginx.conf', '-e', 'stderr'], /nginx\//);
	}
}

/** Passes connections on to a local port, or, while `hanging`, takes their bytes and says nothing. */
async function relay(port) {
	const sockets = new Set();
	const state = { hanging: false, port: await freePort() };
	const server = net.createServer((near) => {
		const far = net.connect(port, '127.0.0.1');
		for (const [from, to] of [
			[near, far],
			[far, near],
		]) {
			sockets.add(from);
			from.on('data', (bytes) => state.hanging || to.write(bytes));
			from.on('error', () => {}).on('close', () => to.destroy());
		}
	});
	await once(server.listen(state.port, '127.0.0.1'), 'listening');
	state.close = () => {
		server.close();
		for (const socket of sockets) socket.destroy();
	};
	return state;
}

module.exports = { Postgres, Redis, Nginx, relay, findBinary };
