// The dashboard's pages over a real inbox, without n8n.
import { once } from 'node:events';
import { createServer } from 'node:http';

import { STAFF, Visitor } from '../../harness/dashboard';
import { Dashboard } from '../../nodes/ShopWebhook/dashboard';

/** Serves until `close` is called. Tests may change `host` meanwhile. */
export async function serveBoard(inbox) {
	const host = {
		credentialId: 'c1',
		readOnly: false,
		baseUrl: 'http://n8n.example',
		salt: 's',
		address: 'a',
		timeZone: 'Asia/Kathmandu',
		login: async () => STAFF,
		open: async () => inbox.real,
		log: (_level, message) => void process.stderr.write(message),
	};
	const dashboard = new Dashboard();
	const server = createServer((request, response) => dashboard.serve(host, request, response));
	await once(server.listen(0, '127.0.0.1'), 'listening');
	const staff = new Visitor(`http://127.0.0.1:${server.address().port}/webhook/board`);
	return { host, staff, close: () => server.close().closeAllConnections() };
}
