import { createHash } from 'node:crypto';

import { remembering } from '../../basics/maps';

export type Value = string | number | boolean | Uint8Array | null | undefined;
export type Parameter = string | number | Uint8Array | null;

export interface Dialect {
	/** How the parameter at this position, counted from 1, is written. */
	mark(position: number): string;
	/** Prepares a value that Erase must be able to remove without a trace. */
	erasable?(value: Parameter): Parameter;
}

/** A statement, or part of one. Whatever is interpolated becomes a parameter, never SQL. */
export class Sql {
	constructor(
		readonly strings: readonly string[],
		readonly values: ReadonlyArray<Value | Sql> = [],
		readonly erasable = false,
	) {}

	/** Returns the text, and appends its parameters to `parameters`. */
	compile(dialect: Dialect, parameters: Parameter[]): string {
		const prepare = (this.erasable && dialect.erasable) || ((value: Parameter) => value);
		return this.values.reduce<string>((text, value, index) => {
			const part =
				value instanceof Sql
					? value.compile(dialect, parameters)
					: dialect.mark(parameters.push(prepare(toParameter(value))));
			return text + part + this.strings[index + 1];
		}, this.strings[0]);
	}
}

export function sql(strings: TemplateStringsArray, ...values: Array<Value | Sql>): Sql {
	return new Sql(strings, values);
}

export function join(parts: Array<Value | Sql>, separator = ', '): Sql {
	return new Sql(['', ...parts.slice(1).map(() => separator), ''], parts);
}

// There are few names, and every delivery needs dozens of them.
const column = remembering(
	(field) => new Sql([field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)]),
);
const fieldOf = remembering((name) =>
	name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
);

// These hold a body, or may quote one.
const ERASABLE = [
	'body',
	'orderValue',
	'note',
	'cause',
	'error',
	'answer',
	'output',
	'detail',
	'original',
	'refund',
	'sideEffects',
	'answerWithTokens',
];

const cell = ([field, value]: [string, Value]): Sql | Value =>
	ERASABLE.includes(field) ? new Sql(['', ''], [value], true) : value;

const aroundValues = remembering((fields) => {
	const columns = fields.split(',').map((field) => column(field).strings[0]);
	return [`(${columns.join(', ')}) VALUES (`, ...columns.slice(1).map(() => ', '), ')'];
});

/** `(a, b) VALUES (…)` from an object whose field names come from our code. */
export function values(row: Record<string, Value>): Sql {
	return new Sql(aroundValues(Object.keys(row).join()), Object.entries(row).map(cell));
}

/** Several rows with the same fields, in one statement. */
export function manyValues(rows: Array<Record<string, Value>>): Sql {
	const tuples = rows.map((row) => sql`(${join(Object.entries(row).map(cell))})`);
	return sql`(${join(Object.keys(rows[0]).map(column))}) VALUES ${join(tuples)}`;
}

/** `a = …, b = …` from an object whose field names come from our code. */
export function assign(row: Record<string, Value>): Sql {
	return join(Object.entries(row).map((entry) => sql`${column(entry[0])} = ${cell(entry)}`));
}

// Text is stored with JSON's escapes: Postgres refuses NUL, and UTF-8 has no lone surrogates.
function toParameter(value: Value): Parameter {
	if (typeof value === 'string') return JSON.stringify(value).slice(1, -1);
	return typeof value === 'boolean' ? Number(value) : (value ?? null);
}

export function fromRow<Row>(
	row: Record<string, unknown>,
	read = (stored: unknown) => stored,
): Row {
	const result: Record<string, unknown> = {};
	for (const name in row) {
		const value = read(row[name]);
		const escaped = typeof value === 'string' && value.includes('\\');
		result[fieldOf(name)] = escaped ? JSON.parse(`"${value}"`) : value;
	}
	return result as Row;
}

/** A sender's text is indexed by its hash, since Postgres limits the size of an index entry. */
export function hash(text: string): string {
	return createHash('sha256').update(text, 'utf16le').digest('base64url');
}
