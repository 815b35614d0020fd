// Writes down what has changed in a growing value, so that a checkpoint costs what a step added.

type Path = string[];

type Change =
	| { at: Path; set: unknown }
	| { at: Path; drop: true }
	/** Keeps so many elements at each end of a list, and puts `add` between them. */
	| { at: Path; head: number; tail: number; add: unknown[] };

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
	typeof value === 'object' && value !== null && !Array.isArray(value) && !('toJSON' in value);

/** Elements are compared by identity: n8n adds and removes items, and does not edit old ones. */
function compareLists(at: Path, seen: unknown[], list: unknown[], changes: Change[]): void {
	const shorter = Math.min(seen.length, list.length);
	let head = 0;
	while (head < shorter && seen[head] === list[head]) head++;
	let tail = 0;
	while (head + tail < shorter && seen[seen.length - 1 - tail] === list[list.length - 1 - tail])
		tail++;
	if (head === seen.length && head === list.length) return;
	changes.push({ at, head, tail, add: list.slice(head, list.length - tail) });
}

/** Returns a shallow image of `value`, to compare with next time. */
function compare(at: Path, seen: unknown, value: unknown, changes: Change[]): unknown {
	if (Array.isArray(value)) {
		if (Array.isArray(seen)) compareLists(at, seen, value, changes);
		else changes.push({ at, set: value });
		return value.slice();
	}
	if (!isFields(value)) {
		if (value !== seen) changes.push({ at, set: value });
		return value;
	}
	const before = seen instanceof Map ? (seen as Map<string, unknown>) : undefined;
	if (!before) changes.push({ at, set: {} });
	for (const name of before?.keys() ?? [])
		if (!Object.hasOwn(value, name)) changes.push({ at: [...at, name], drop: true });
	return new Map(
		Object.entries(value).map(([name, field]) => [
			name,
			compare([...at, name], before?.get(name), field, changes),
		]),
	);
}

export class Journal {
	private seen: unknown;

	/** What is new since the last call; the first time, everything. Throws if that is not JSON. */
	record(value: object): Uint8Array {
		const changes: Change[] = [];
		this.seen = compare(['root'], this.seen, value, changes);
		return Buffer.from(JSON.stringify(changes));
	}
}

/** The value as of the last of these records. */
export function replayJournal(records: Uint8Array[]): unknown {
	const top: Fields = {};
	const decoder = new TextDecoder();
	for (const change of records.flatMap(
		(record) => JSON.parse(decoder.decode(record)) as Change[],
	)) {
		const name = change.at[change.at.length - 1];
		// A sender's text can be a field's name here.
		if (change.at.includes('__proto__')) continue;
		const parent = change.at.slice(0, -1).reduce((fields, step) => fields[step] as Fields, top);
		if ('drop' in change) delete parent[name];
		else if ('add' in change) {
			const list = parent[name] as unknown[];
			const kept = list.slice(list.length - change.tail);
			list.length = change.head;
			for (const element of [...change.add, ...kept]) list.push(element);
		} else parent[name] = change.set;
	}
	return top.root;
}
