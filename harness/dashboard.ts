import { OWN_CONNECTION } from './http';

export const STAFF = { user: 'office', password: 'a long pässword' };

export interface Page {
	status: number;
	headers: Headers;
	html: string;
	/** The page's own content, without markup. */
	text: string;
}

type Fields = Record<string, string>;

const decoded = (html: string): string =>
	html.replaceAll('&lt;', '<').replaceAll('&quot;', '"').replaceAll('&amp;', '&');

/** Someone at the dashboard, without a browser. */
export class Visitor {
	constructor(
		readonly url: string,
		private readonly login = STAFF,
	) {}

	private async request(query: string, headers: Fields, form?: Fields): Promise<Response> {
		const login = Buffer.from(`${this.login.user}:${this.login.password}`).toString('base64');
		return await fetch(this.url + query, {
			headers: { Authorization: `Basic ${login}`, ...OWN_CONNECTION, ...headers },
			...(form && { method: 'POST', body: new URLSearchParams(form) }),
		});
	}

	/** With its byte order mark, which `text()` would drop. */
	async download(query: string, headers: Fields = {}): Promise<string> {
		return Buffer.from(await (await this.request(query, headers)).arrayBuffer()).toString();
	}

	async open(query = '', headers: Fields = {}, form?: Fields): Promise<Page> {
		const response = await this.request(query, headers, form);
		const html = await response.text();
		const main = /<main.*<\/main>/s.exec(html)?.[0] ?? html;
		const text = decoded(main.replace(/<[^>]*>/g, ' '))
			.replace(/\s+/g, ' ')
			.trim();
		return { status: response.status, headers: response.headers, html, text };
	}

	/** Opens the first link that has this text. */
	async follow({ html, text }: Page, label: string): Promise<Page> {
		const link = [...html.matchAll(/<a [^>]*?href="([^"]*)"[^>]*>([^<]*)/g)].find(([, , own]) =>
			decoded(own).includes(label),
		);
		if (!link) throw new Error(`No link "${label}" in: ${text}`);
		return await this.open(decoded(link[1]));
	}

	/** Sends the page's first form that changes something, with these fields filled in. */
	async submit({ html, text }: Page, fields: Fields = {}, headers?: Fields): Promise<Page> {
		const form = /<form method="post" action="([^"]*)">(.*?)<\/form>/s.exec(html);
		if (!form) throw new Error(`No form in: ${text}`);
		const hidden = [
			...form[2].matchAll(
				/type="(?:hidden|checkbox(?="[^>]* checked))" name="(\w+)" value="([^"]*)"/g,
			),
		].map(([, name, value]) => [name, value]);
		return await this.open(decoded(form[1]), headers, { ...Object.fromEntries(hidden), ...fields });
	}
}
