const { spawn } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');

// Below the range that the system hands out, so that a port is still free after a restart.
let nextPort = 12_000 + Number(process.env.JEST_WORKER_ID ?? 0) * 4000 + (process.pid % 20) * 100;

async function freePort() {
	const port = nextPort++;
	const server = net.createServer().listen(port, '127.0.0.1');
	const free = await once(server, 'listening').then(Boolean, () => false);
	if (!free) return await freePort();
	await once(server.close(), 'close');
	return port;
}

const alive = new Set();
process.on('exit', () => alive.forEach((child) => child.kill('SIGKILL')));

/** A child process whose output is kept, and which can be stopped and started again. */
class Process {
	log = '';

	spawn(command, args, options) {
		const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
		for (const stream of [child.stdout, child.stderr])
			stream.on('data', (text) => (this.log += text));
		alive.add(child);
		this.child = child;
		this.exited = once(child, 'exit').finally(() => alive.delete(child));
	}

	async stop(signal = 'SIGTERM') {
		this.child?.kill(signal);
		await this.exited;
	}
}

module.exports = { freePort, Process };
