import { SENDERS } from '../senders';
import { SENDER_ERROR } from '../senders/woocommerce';

export interface Output {
	displayName: string;
	/** An event name, with `*` for any text. The test output has none. */
	pattern?: string;
	/** An earlier output takes the same events, so none leaves by this one. */
	isDouble?: true;
}

export interface OutputParameters {
	routing?: string;
	furtherOutputs?: { output?: Array<{ event?: string; pattern?: string; label?: string }> };
}

/** By the choice under Outputs: each one's label and event. */
const PRESETS: Record<string, string[][]> = {
	...Object.fromEntries(
		Object.entries(SENDERS).flatMap(([name, { outputs }]) => (outputs ? [[name, outputs]] : [])),
	),
	other: [['Any Event', '*']],
};

/**
 * The trigger's outputs. Further ones go last, since n8n wires outputs by position.
 * The editor runs this function's text as an expression, so it may use nothing from outside.
 */
function outputsFrom(parameters: OutputParameters, presets: typeof PRESETS): Output[] {
	if (parameters.routing === 'single') return [{ displayName: '', pattern: '*' }];
	const preset = presets[parameters.routing || 'shop'] || presets.shop;
	const rows = (parameters.furtherOutputs && parameters.furtherOutputs.output) || [];
	const patterns = rows.map((row) =>
		row.event === 'unused'
			? ''
			: (row.event && row.event !== 'named' ? row.event : row.pattern || '').trim(),
	);
	// The canvas shows about 11 characters, so words that tell little are left out. None is cut.
	const shorten = (pattern: string): string => {
		if (pattern === '*') return 'All Others';
		if (pattern === 'refunds/create') return 'Refunded';
		const ofLife = /^orders?[./](paid|completed|fulfilled|edited|refunded|cancelled|updated)$/;
		const life = pattern.match(ofLife);
		if (life) return life[1][0].toUpperCase() + life[1].slice(1);
		if (pattern === 'notification.webhook_disabled') return 'Disabled';
		if (pattern.startsWith('checkout.session.async_payment_'))
			return 'Late ' + pattern.slice(31).replace('succeeded', 'paid');
		const words = pattern.split(/[./]/);
		const [thing, action] = words.slice(-2);
		if (pattern.length <= 11 || words.length === 1) return pattern;
		if (words[0].startsWith('order') && words.length === 2) return action;
		return action.startsWith('create') ? thing : thing + ' ' + action;
	};
	const earlier = (index: number): string[] =>
		preset.map((row) => row[1]).concat(patterns.slice(0, index));
	const taken = preset
		.map((row) => row[0])
		.concat(patterns.filter((pattern, index) => !earlier(index).includes(pattern)).map(shorten))
		.map((label) => label.toLowerCase());
	const further = patterns.map((pattern, index): Output => {
		if (pattern && earlier(index).includes(pattern))
			return { displayName: '⚠ Twice', pattern: pattern, isDouble: true };
		const isUnique = taken.filter((label) => label === shorten(pattern).toLowerCase()).length === 1;
		const blank = rows[index].event === 'unused' ? 'Not in Use' : 'No Name Yet';
		return {
			displayName: rows[index].label || (isUnique ? shorten(pattern) : pattern) || blank,
			pattern: pattern,
		};
	});
	return preset
		.map((row): Output => ({ displayName: row[0], pattern: row[1] }))
		.concat([{ displayName: 'Test' }], further);
}

export const listOutputs = (parameters: OutputParameters): Output[] =>
	outputsFrom(parameters, PRESETS);

/** `listOutputs` as the editor can run it. */
export const OUTPUTS_EXPRESSION = `(${outputsFrom.toString()})($parameter, ${JSON.stringify(PRESETS)})`;

export interface Routing {
	/** The choice under Outputs. */
	routing?: string;
	outputs: Output[];
	testDispatches: 'ownOutput' | 'likeReal' | 'ignore';
}

/** Not a regular expression, whose backtracking a long name could exploit. */
function matches(pattern: string, name: string): boolean {
	const [head, ...pieces] = pattern.split('*');
	const tail = pieces.pop();
	if (tail === undefined || !name.startsWith(head)) return false;
	let at = head.length;
	for (const piece of pieces) {
		const found = name.indexOf(piece, at);
		if (found < 0) return false;
		at = found + piece.length;
	}
	return name.length - tail.length >= at && name.endsWith(tail);
}

export const fitsPattern = (pattern: string, name: string): boolean =>
	pattern === name || matches(pattern, name);

const position = (index: number): number | undefined => (index < 0 ? undefined : index);

export function testOutput(outputs: Output[]): number | undefined {
	return position(outputs.findIndex(({ pattern }) => pattern === undefined));
}

/** An exact name wins over a pattern, an earlier pattern over a later one, and `*` comes last. */
export function route(
	{ outputs, testDispatches }: Routing,
	event: { name: string; test: boolean | number },
): number | undefined {
	if (event.name === SENDER_ERROR || (event.test && testDispatches === 'ignore')) return undefined;
	if (event.test && testDispatches === 'ownOutput') return testOutput(outputs);
	const find = (fits: (pattern: string) => boolean): number | undefined =>
		position(outputs.findIndex(({ pattern }) => !!pattern && fits(pattern)));
	return (
		find((pattern) => pattern === event.name) ??
		find((pattern) => pattern !== '*' && matches(pattern, event.name)) ??
		find((pattern) => pattern === '*')
	);
}

/** A node's result: the item on one output, and nothing on the others. */
export function onOutput<Item = never>(outputs: Output[], output?: number, item?: Item): Item[][] {
	return outputs.map((_, index) => (item && index === output ? [item] : []));
}
