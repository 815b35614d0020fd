// When a person says that a step took effect, its answer is lost, and later steps may need it.
import type { Wire } from '../model/outline';

type Reader = { id: string; name: string; parameters: unknown };

const ITEM = String.raw`\.(?:item|first\(\)|last\(\))\.json`;
// What is called at the end, as in `.trim()`, is no field.
const FIELD = String.raw`((?:\.\w+\b(?!\())+)`;
const BY_NAME = new RegExp(String.raw`\$\((?:'|\\")([^'"]{1,200}?)(?:'|\\")\)${ITEM}${FIELD}`, 'g');
const FROM_INPUT = new RegExp(String.raw`(?:\$json|\$input${ITEM})${FIELD}`, 'g');

/** Without such a field, what a later step books belongs to nothing. */
export const namesARecord = (field: string): boolean =>
	/(^|[._])(id|number|no|result(\.0)?)$|[a-z](Id|ID|No|Number)$/.test(field);

/** Whether the node reads such a field of that step, which may be the one just before it. */
export function readsIdOf(node: Reader, step: string, isJustBefore: boolean): boolean {
	const wires = isJustBefore ? [{ from: step, output: 0, to: node.name, input: 0 }] : [];
	return fieldsRead([{ id: '', name: step, parameters: {} }, node], wires)[''].some(namesARecord);
}

/** By node id: the fields of its output that other nodes name in their expressions or code. */
export function fieldsRead(nodes: Reader[], wires: Wire[]): Record<string, string[]> {
	const fields = new Map(nodes.map(({ name }) => [name, new Set<string>()]));
	for (const { name, parameters } of nodes) {
		const text = JSON.stringify(parameters);
		for (const [, from, field] of text.matchAll(BY_NAME)) fields.get(from)?.add(field.slice(1));
		for (const [, field] of text.matchAll(FROM_INPUT)) {
			for (const { from, to } of wires) if (to === name) fields.get(from)?.add(field.slice(1));
		}
	}
	return Object.fromEntries(nodes.map(({ id, name }) => [id, [...(fields.get(name) ?? [])]]));
}
