// n8n wires outputs by position. So deleting one, or choosing other Outputs, leaves a wire at an
// output for another event, and nothing in the editor says so.
import type { Outline, OutlineNode, Shift, Wire } from '../model/outline';
import type { EndpointRow } from '../model/rows';
import { SENDERS } from '../senders';
import { listOutputs, type OutputParameters } from './outputs';

export interface Wiring {
	routing: string;
	/** `pattern` is null for the test output. With `isOff`, all steps behind it are deactivated. */
	outputs: Array<{
		pattern: string | null;
		targets: Array<{ id: string; name: string }>;
		isOff?: true;
	}>;
	/** A node seems to have lost its wire when an output was deleted. */
	hasStray?: boolean;
	/** The patterns whose output had a wire, and has none now. */
	lost?: Array<string | null>;
}

const NEEDS_NO_WIRE = /trigger$|webhook|stickyNote$|langchain|tool$/i;

/** These nodes and all behind them, by name. */
export function reachedFrom(first: string[], wires: Wire[]): Set<string> {
	const reached = new Set(first);
	// A set's iteration takes in what is added on the way.
	for (const name of reached) for (const { from, to } of wires) if (from === name) reached.add(to);
	return reached;
}

/** An output that n8n does not show is taken to. */
export const leadsToAStep = (output: Wiring['outputs'][number] | undefined): boolean =>
	!output || (output.targets.length > 0 && !output.isOff);

/** `slots` is how many outputs have or had a wire: the editor empties the last, but keeps it. */
export function wiringOf(
	trigger: { name: string; parameters: OutputParameters },
	{ nodes, wires }: Outline,
	slots: number,
): Wiring {
	const outputs = listOutputs(trigger.parameters);
	const isStray = ({ name, type }: OutlineNode): boolean =>
		!NEEDS_NO_WIRE.test(type) && !wires.some(({ to }) => to === name);
	const targetsOf = (output: number): Wiring['outputs'][number]['targets'] =>
		wires
			.filter((wire) => wire.from === trigger.name && wire.output === output)
			.map(({ to }) => ({ id: nodes.find(({ name }) => name === to)?.id ?? to, name: to }));
	const isOff = (output: number): boolean => {
		const behind = reachedFrom(
			targetsOf(output).map(({ name }) => name),
			wires,
		);
		return behind.size > 0 && nodes.every(({ name, disabled }) => disabled || !behind.has(name));
	};
	return {
		routing: trigger.parameters.routing ?? 'shop',
		hasStray: slots > outputs.length && nodes.some(isStray),
		outputs: outputs.map(({ pattern = null }, output) => ({
			pattern,
			targets: targetsOf(output),
			...(isOff(output) && { isOff: true as const }),
		})),
	};
}

export const readWiring = (json: string | null): Wiring | undefined =>
	json === null ? undefined : (JSON.parse(json) as Wiring);

const wiredPatterns = ({ outputs }: Wiring): Array<string | null> =>
	outputs.filter(leadsToAStep).map(({ pattern }) => pattern);

/** `now`, with a memory of the wires that are gone. */
export function rememberingLost(before: Wiring | undefined, now: Wiring): Wiring {
	const former = before ? [...wiredPatterns(before), ...(before.lost ?? [])] : [];
	return { ...now, lost: [...new Set(former)].filter((one) => !wiredPatterns(now).includes(one)) };
}

/** Nothing if the output has a wire, or n8n does not show them. */
export function missingWire(
	before: Wiring | undefined,
	now: Wiring | undefined,
	output: number,
): 'never' | 'lost' | undefined {
	if (!now || leadsToAStep(now.outputs[output])) return undefined;
	return rememberingLost(before, now).lost?.includes(now.outputs[output].pattern)
		? 'lost'
		: 'never';
}

/** The names of the nodes that had a wire from the trigger, and have none now. */
export function stepsCutOff(before: Wiring | undefined, now: Wiring | undefined): string[] {
	if (!before || !now) return [];
	const wired = new Set(now.outputs.flatMap(({ targets }) => targets.map(({ id }) => id)));
	// Another node in its place is an edit, and no loss.
	const lost = before.outputs.filter((_, output) => !now.outputs[output]?.targets.length);
	return [
		...new Set(
			lost.flatMap(({ targets }) =>
				targets.filter(({ id }) => !wired.has(id)).map(({ name }) => name),
			),
		),
	];
}

const opensAnOrder = (pattern: string | null): boolean =>
	Object.values(SENDERS).some(({ orders }) => orders.opens.test(pattern ?? ''));

/** With nothing to compare, any further output may have moved once one was deleted. */
function suspectsIn({ routing, outputs, hasStray }: Wiring): Shift[] {
	const further = listOutputs({ routing }).length;
	return outputs.flatMap(({ pattern: to, targets }, output) =>
		hasStray && to && output >= further
			? targets.map(({ name }) => ({ output, node: name, to }))
			: [],
	);
}

/** The wires that have stayed where they were while another event moved under them. */
export function shiftsBetween(before: Wiring | undefined, now: Wiring | undefined): Shift[] {
	if (!now) return [];
	if (!before) return suspectsIn(now);
	return now.outputs.flatMap(({ pattern: to, targets }, output) => {
		const old = before.outputs[output];
		if (!old || to === '' || (opensAnOrder(old.pattern) && opensAnOrder(to))) return [];
		const formerly = before.outputs.filter(({ pattern }) => pattern === to);
		// Whoever types another name into an output means it.
		if (formerly.length === 0 && before.routing === now.routing) return [];
		const has = (some: typeof targets, id: string): boolean =>
			some.some((target) => target.id === id);
		return targets
			.filter(({ id }) => has(old.targets, id) && !formerly.some((other) => has(other.targets, id)))
			.map(({ name }) => ({ output, node: name, from: old.pattern, to }));
	});
}

export const shiftsOf = ({ wiring, wiringSeen }: EndpointRow): Shift[] =>
	shiftsBetween(readWiring(wiring), readWiring(wiringSeen));
