export function once<Value>(map: Map<string, Value>, name: string, make: () => Value): Value {
	const value = map.get(name) ?? make();
	map.set(name, value);
	return value;
}
