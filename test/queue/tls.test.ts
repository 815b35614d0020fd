import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';

import { shopHeaders } from '../../harness/http';
import { until } from '../../harness/wait';
import { takesShortWay } from '../support/shortWay';
import { withSite } from '../support/suite';

let site;
withSite((created) => (site = created));

test('the short way holds with TLS in n8n, N8N_ENDPOINT_WEBHOOK and N8N_PATH', async () => {
	const shop = await site.endpoint('shop');
	const { n8n } = site;
	const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(n8n.folder, name));
	const subject = ['-subj', '/CN=n8n', '-addext', 'subjectAltName=IP:127.0.0.1'];
	execFileSync(
		'openssl',
		['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, '-keyout', key, '-out', cert],
		{ stdio: 'ignore' },
	);
	await n8n.stop();
	await n8n.start({
		N8N_PROTOCOL: 'https',
		N8N_SSL_KEY: key,
		N8N_SSL_CERT: cert,
		N8N_ENDPOINT_WEBHOOK: 'hooks/in',
		N8N_PATH: '/automation/',
		N8N_LOG_LEVEL: 'debug',
	});
	async function send(id, prefix = 'hooks/in') {
		const body = JSON.stringify({ event: 'order.created', id });
		const options = { method: 'POST', headers: shopHeaders(id, body), ca: readFileSync(cert) };
		const [answer] = await once(
			request(`https://127.0.0.1:${n8n.port}/${prefix}/shop`, options).end(body),
			'response',
		);
		return answer.resume().statusCode;
	}
	await until(async () => (await send('first')) === 200);
	await takesShortWay(n8n, shop, send);
	expect([await send('short'), await send('elsewhere', 'webhook')]).toEqual([200, 404]);
	await until(() => shop.keys().includes('short'));
});
