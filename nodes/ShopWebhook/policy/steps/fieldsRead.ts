// When a person or a look-up says that a call took effect, its answer is lost, and later steps may need it.
import type { Wire } from '../../model/outline';

type Reader = { id: string; name: string; type?: string; parameters: unknown };

/** Stands for an item that is read as a whole, or in a way that names no field. */
export const ALL_FIELDS = '*';

/** Stands for its id, wherever its answer has that. The order's later events read it as `erpIds`. */
export const ITS_ID = '*id';

const ITEM = String.raw`\.(?:item|first\(\)|last\(\))\.json`;
// What is called at the end, as in `.trim()`, is no field.
const FIELD = String.raw`((?:\??\.\w+\b(?!\()|\[\d+\]|\[(?:'|\\")\w+(?:'|\\")\])*)`;
const NAME = String.raw`(?:'|\\")([^'"]{1,200}?)(?:'|\\")`;
const BY_NAME = new RegExp(
	String.raw`(?:\$\(${NAME}\)(?:${ITEM}${FIELD})?|\$node\[${NAME}\]\.json${FIELD})`,
	'g',
);
const FROM_INPUT = new RegExp(String.raw`\$json${FIELD}|\$input(?:${ITEM}${FIELD})?`, 'g');
const BY_ERP_IDS = new RegExp(String.raw`erpIds\??\.?(?:\[${NAME}\]|(\w+))`, 'g');
const PASSES_ON = /\.(if|switch|filter|noOp|wait|splitInBatches|merge|limit|sort)$/;

const toPath = (field = ''): string => field.match(/\w+/g)?.join('.') ?? ALL_FIELDS;

/** Without such a field, what a later step books belongs to nothing. */
export const namesARecord = (field: string): boolean =>
	/(^|[._])(id|number|no|result(\.0)?)$|[a-z](Id|ID|No|Number)$/.test(field);

/** Whether the node reads such a field of that step, which may be the one just before it. */
export function readsIdOf(node: Reader, step: string, isJustBefore: boolean): boolean {
	const wires = isJustBefore ? [{ from: step, output: 0, to: node.name, input: 0 }] : [];
	return fieldsRead([{ id: '', name: step, parameters: {} }, node], wires)[''].some(namesARecord);
}

/** By node id: the fields of its first output that other nodes name in their expressions or code. */
export function fieldsRead(nodes: Reader[], wires: Wire[]): Record<string, string[]> {
	const fields = new Map(nodes.map(({ name }) => [name, new Set<string>()]));
	const passing = new Set(
		nodes.filter(({ type = '' }) => PASSES_ON.test(type)).map(({ name }) => name),
	);
	const sourcesOf = (name: string): string[] => {
		const receivers = new Set([name]);
		const sources: string[] = [];
		for (const receiver of receivers) {
			for (const { from, output } of wires.filter(({ to }) => to === receiver)) {
				if (passing.has(from)) receivers.add(from);
				// A further output is the one for errors, which an accepted call never takes.
				else if (!output) sources.push(from);
			}
		}
		return sources;
	};
	for (const { name, parameters } of nodes) {
		const text = JSON.stringify(parameters);
		for (const [, from, field, node, its] of text.matchAll(BY_NAME))
			fields.get(from ?? node)?.add(toPath(field ?? its));
		for (const [, quoted, bare] of text.matchAll(BY_ERP_IDS))
			fields.get(quoted ?? bare)?.add(ITS_ID);
		const fromInput = [...text.matchAll(FROM_INPUT)].map(([, one, other]) => toPath(one ?? other));
		for (const from of fromInput.length > 0 ? sourcesOf(name) : [])
			for (const field of fromInput) fields.get(from)?.add(field);
	}
	// An If that tests for an error needs none.
	const isNeeded = (field: string): boolean => !/^errors?(\.|$)|\.length$/.test(field);
	return Object.fromEntries(
		nodes.map(({ id, name }) => [id, [...(fields.get(name) ?? [])].filter(isNeeded)]),
	);
}
