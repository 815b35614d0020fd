import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { pipeline, type Readable } from 'node:stream';
import type { VNode } from 'preact';
import { render } from 'preact-render-to-string';

export const STYLE = readFileSync(join(__dirname, 'style.css'), 'utf8');

// The pages share n8n's origin, so they run no script at all, and nothing may frame or keep them.
const ALWAYS = {
	'Content-Security-Policy': [
		"default-src 'none'",
		`style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
		'img-src data:',
		"form-action 'self'",
		"base-uri 'none'",
		"frame-ancestors 'none'",
	].join('; '),
	'Cache-Control': 'no-store',
	'Cross-Origin-Opener-Policy': 'same-origin',
	'Cross-Origin-Resource-Policy': 'same-origin',
	'Referrer-Policy': 'no-referrer',
	'X-Content-Type-Options': 'nosniff',
	'X-Robots-Tag': 'noindex',
};

export interface Reply {
	status: number;
	headers: Record<string, string>;
	body: string | Readable;
}

export const text = (status: number, body: string, headers = {}): Reply => ({
	status,
	headers: { 'Content-Type': 'text/plain; charset=utf-8', ...headers },
	body,
});

export const page = (document: VNode, status = 200): Reply =>
	text(status, `<!doctype html>${render(document)}`, {
		'Content-Type': 'text/html; charset=utf-8',
	});

export const redirect = (to: string): Reply => text(303, '', { Location: to });

export function send(response: ServerResponse, { status, headers, body }: Reply): void {
	// n8n allows every origin by default.
	response.removeHeader('Access-Control-Allow-Origin');
	response.writeHead(status, { ...ALWAYS, ...headers });
	if (typeof body === 'string') response.end(body);
	// On an error it breaks the connection, so that half a file does not pass for a whole one.
	else pipeline(body, response, () => {});
}
