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
