import { once } from 'node:events';
import net from 'node:net';
import { createInterface } from 'node:readline';

/** A mail server without TLS or login, which keeps the subjects and passes nothing on. */
export class Smtp {
	port = 0;
	/** The subjects of all mails that were handed in, accepted or not. */
	readonly received: string[] = [];
	readonly accepted: string[] = [];
	/** A mail with one of these subjects is answered 451, once. */
	readonly deferOnce = new Set<string>();
	private readonly sockets = new Set<net.Socket>();
	private readonly server = net.createServer((socket) => this.converse(socket));

	static async create(): Promise<Smtp> {
		const smtp = new Smtp();
		await once(smtp.server.listen(0, '127.0.0.1'), 'listening');
		smtp.port = (smtp.server.address() as net.AddressInfo).port;
		return smtp;
	}

	/** The data of n8n's SMTP credential. */
	get config(): object {
		return { host: '127.0.0.1', port: this.port, secure: false, disableStartTls: true };
	}

	close(): void {
		this.server.close();
		for (const socket of this.sockets) socket.destroy();
	}

	private answerMail(lines: string[]): string {
		const subject = /^Subject: (.*)$/m.exec(lines.join('\n'))?.[1] ?? '';
		this.received.push(subject);
		if (this.deferOnce.delete(subject)) return '451 4.3.0 Try again later';
		this.accepted.push(subject);
		return '250 Queued';
	}

	private converse(socket: net.Socket): void {
		this.sockets.add(socket);
		const say = (answer: string): boolean => socket.write(`${answer}\r\n`);
		let mail: string[] | undefined;
		const lines = createInterface({ input: socket, crlfDelay: Infinity });
		lines.on('error', () => socket.destroy());
		lines.on('line', (line) => {
			if (mail && line === '.') {
				say(this.answerMail(mail));
				mail = undefined;
			} else if (mail) {
				mail.push(line);
			} else if (line === 'DATA') {
				mail = [];
				say('354 Go ahead');
			} else if (line === 'QUIT') {
				socket.end('221 Bye\r\n');
			} else {
				say('250 OK');
			}
		});
		say('220 mail.example ESMTP');
	}
}
