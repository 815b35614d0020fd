// As much of Google's Sheets API as n8n's node uses to append and update whole rows.
import { randomUUID } from 'node:crypto';
import type http from 'node:http';
import { text } from 'node:stream/consumers';

import { sleep } from './wait';

export const SHEETS_HOST = 'sheets.googleapis.com';
export const SHEET_TITLE = 'Orders';

/** The data of a `googleSheetsOAuth2Api` credential that has been signed in. */
export const SHEETS_LOGIN = {
	clientId: 'invented',
	clientSecret: 'invented',
	oauthTokenData: { access_token: 'invented-access', token_type: 'Bearer' },
};

// Google is not instant, so runs that start together read before any of them has written.
const LATENCY_MS = 50;

const ERROR_NAMES: Record<number, string> = {
	400: 'INVALID_ARGUMENT',
	404: 'NOT_FOUND',
	429: 'RESOURCE_EXHAUSTED',
	503: 'UNAVAILABLE',
};

/** What a cell holds in which Google has taken a text for a formula. */
const FORMULA = '(formula)';

const PROTECTED = 'You are trying to edit a protected cell or object.';

type Row = string[];
type Cells = { range: string; values: unknown[][] };
type Growth = { appendDimension: { dimension: string; length: number } };
type Body = Cells & { data: Cells[]; requests: Growth[]; valueInputOption?: string };

class ApiError extends Error {
	constructor(
		readonly code: number,
		message: string,
	) {
		super(message);
	}
}

class LostAnswer extends Error {}

/** Reads `Orders`, `Orders!2:3` and `Orders!B2`. Rows and columns count from 0, and `end` is past the last row. */
function boundsOf(range: string): { row: number; column: number; end?: number } {
	const [, letter, first, last] = /!([A-Z]?)(\d*)(?::[A-Z]?(\d*))?$/.exec(range) ?? [];
	return {
		row: first ? Number(first) - 1 : 0,
		column: letter ? letter.charCodeAt(0) - 'A'.charCodeAt(0) : 0,
		end: last ? Number(last) : undefined,
	};
}

/** Unless it is told to store them as they are, Google reads texts as if someone had typed them. */
function asStored(body: Body, option: string | null): Body {
	if ((option ?? body.valueInputOption) !== 'USER_ENTERED') return body;
	const typed = (value: unknown): unknown => (String(value).startsWith('=') ? FORMULA : value);
	for (const cells of body.data ?? [body]) cells.values = cells.values.map((row) => row.map(typed));
	return body;
}

/** A document with one sheet. Its grid has no spare row, so each new one must be added first. */
export class Spreadsheet {
	readonly id = randomUUID();
	/** Is asked before cells are written. If it gives a status, that is the answer instead. */
	fault?: (values: unknown[][]) => number | false | undefined;
	/** The next cells are written, and then the connection breaks. */
	losesNextAnswer = false;
	private readonly grid: Row[];

	constructor(rows: Row[]) {
		this.grid = rows.length > 0 ? structuredClone(rows) : [[]];
	}

	/** All rows down to the last that has a value. */
	get rows(): Row[] {
		return this.grid.slice(0, this.grid.findLastIndex((row) => row.length > 0) + 1);
	}

	/** `route` is the method, and what follows the document's id in the path. */
	answer(route: string, body: Body): object {
		if (route === 'GET ') return this.describe();
		if (route === 'POST :batchUpdate') return this.grow(body.requests);
		if (route === 'POST /values:batchUpdate') return this.update(body.data);
		if (route.startsWith('GET /values/')) return this.read(route.slice('GET /values/'.length));
		if (route.startsWith('PUT /values/')) return this.update([body]).responses[0];
		if (/^POST \/values\/.*:append$/.test(route)) return this.append(body.values);
		throw new ApiError(404, `The stand-in does not know ${route}`);
	}

	private describe(): object {
		const gridProperties = { rowCount: this.grid.length, columnCount: 26 };
		return { sheets: [{ properties: { sheetId: 0, title: SHEET_TITLE, gridProperties } }] };
	}

	private read(range: string): object {
		const { row, column, end } = boundsOf(range);
		const values = this.rows.slice(row, end).map((cells) => cells.slice(column));
		return { range, majorDimension: 'ROWS', ...(values.length > 0 && { values }) };
	}

	private grow(requests: Growth[]): object {
		for (const { appendDimension } of requests)
			if (appendDimension.dimension === 'ROWS')
				this.growTo(this.grid.length + appendDimension.length);
		return { spreadsheetId: this.id, replies: requests.map(() => ({})) };
	}

	private growTo(rowCount: number): void {
		while (this.grid.length < rowCount) this.grid.push([]);
	}

	private update(data: Cells[]): { spreadsheetId: string; responses: object[] } {
		this.meetFault(data.flatMap(({ values }) => values));
		const outside = data.find(({ range }) => boundsOf(range).row >= this.grid.length);
		if (outside) throw new ApiError(400, `Range (${outside.range}) exceeds grid limits.`);
		return { spreadsheetId: this.id, responses: data.map((cells) => this.write(cells)) };
	}

	private append(values: unknown[][]): object {
		this.meetFault(values);
		const updates = this.write({ range: `${SHEET_TITLE}!A${this.rows.length + 1}`, values });
		return { spreadsheetId: this.id, updates };
	}

	/** Like Google, it adds rows for a range that begins inside the grid and ends below it. */
	private write({ range, values }: Cells): object {
		const { row, column } = boundsOf(range);
		this.growTo(row + values.length);
		for (const [down, cells] of values.entries())
			for (const [right, value] of cells.entries())
				if (value !== null) this.grid[row + down][column + right] = String(value);
		if (this.losesNextAnswer) {
			this.losesNextAnswer = false;
			throw new LostAnswer();
		}
		return { spreadsheetId: this.id, updatedRange: range, updatedRows: values.length };
	}

	private meetFault(values: unknown[][]): void {
		const status = this.fault?.(values);
		if (status) throw new ApiError(status, status === 400 ? PROTECTED : 'Try again later.');
	}
}

/** The documents behind `SHEETS_HOST`. Give `handle` to an `HttpsProxy`. */
export class GoogleSheets {
	private readonly documents = new Map<string, Spreadsheet>();

	add(rows: Row[]): Spreadsheet {
		const document = new Spreadsheet(rows);
		this.documents.set(document.id, document);
		return document;
	}

	handle: http.RequestListener = (request, response) => {
		const send = (status: number, body: object): unknown =>
			response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
		this.answer(request).then(
			(body) => send(200, body),
			(error: Error) => {
				if (error instanceof LostAnswer) return void response.destroy();
				const code = error instanceof ApiError ? error.code : 500;
				send(code, { error: { code, message: error.message, status: ERROR_NAMES[code] } });
			},
		);
	};

	private async answer(request: http.IncomingMessage): Promise<object> {
		const body = JSON.parse((await text(request)) || '{}');
		await sleep(LATENCY_MS);
		const url = new URL(request.url ?? '', `https://${SHEETS_HOST}`);
		const path = decodeURIComponent(url.pathname);
		const [, id, rest] = /^\/v4\/spreadsheets\/([\w-]+)(.*)$/.exec(path) ?? [];
		const document = this.documents.get(id);
		if (!document) throw new ApiError(404, 'Requested entity was not found.');
		const stored = asStored(body, url.searchParams.get('valueInputOption'));
		return document.answer(`${request.method} ${rest}`, stored);
	}
}
