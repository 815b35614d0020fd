import type { N8n } from './n8n';
import { freePort, Process } from './process';

/** `shop-webhook receive`, from the package as it is installed in this n8n. */
export class Receiver extends Process {
	readonly url: string;

	private constructor(
		private readonly n8n: N8n,
		readonly port: number,
		private readonly env: NodeJS.ProcessEnv,
	) {
		super();
		this.url = `http://127.0.0.1:${port}`;
	}

	static async create(n8n: N8n, env: NodeJS.ProcessEnv = {}): Promise<Receiver> {
		const receiver = new Receiver(n8n, await freePort(), env);
		await receiver.start();
		return receiver;
	}

	async start(): Promise<void> {
		const args = [this.n8n.program, 'receive', '--port', String(this.port)];
		const env = { ...this.n8n.sharedEnv, ...this.env };
		await this.serve(process.execPath, args, { env }, /listens at/);
	}

	async destroy(): Promise<void> {
		await this.stop('SIGKILL');
	}
}
