export function once<Value>(map: Map<string, Value>, name: string, make: () => Value): Value {
	const value = map.get(name) ?? make();
	map.set(name, value);
	return value;
}

/** Node.js 20 has no `Map.groupBy`. */
export function groupBy<Key, Value>(
	values: Iterable<Value>,
	keyOf: (value: Value) => Key,
): Map<Key, Value[]> {
	const groups = new Map<Key, Value[]>();
	for (const value of values) {
		const key = keyOf(value);
		if (!groups.get(key)?.push(value)) groups.set(key, [value]);
	}
	return groups;
}

// Some texts come from senders, who could otherwise fill the memory.
const MAX_REMEMBERED = 2000;

/** Works out the result for each text only once. */
export function remembering<Result>(make: (text: string) => Result): (text: string) => Result {
	const made = new Map<string, Result>();
	return (text) => {
		if (made.has(text)) return made.get(text) as Result;
		if (made.size >= MAX_REMEMBERED) made.clear();
		return made.set(text, make(text)).get(text) as Result;
	};
}
