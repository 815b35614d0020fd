// Whether a checkpoint still fits the workflow, and what must be refreshed before going on.
import { quote } from '../basics/text';
import type { Outline, OutlineNode, Wire } from '../model/outline';

/** Where a run stood, in the names of the outline that it ran with. */
export interface Position {
	/** The nodes that have run, oldest first, with the wire that fed their first run. */
	ran: Array<{ name: string; times: number; fedBy?: Wire }>;
	/** The wires on which items wait. */
	pending: Wire[];
	/** Loop Over Items nodes that are not through. */
	loops: string[];
}

export interface Plan {
	/** From old names to new ones. */
	names: Map<string, string>;
	/** For each pending wire, those that its items take now. */
	pending: Wire[][];
	/** Steps to run again in place, oldest first, by their new names. */
	refresh: string[];
}

export type Fit = { ok: true; plan: Plan } | { ok: false; why: string };

export function reachable(wires: Wire[], starts: string[]): Set<string> {
	const found = new Set(starts);
	for (const name of found) for (const wire of wires) if (wire.from === name) found.add(wire.to);
	return found;
}

/** By id; a node that was deleted and added again has only its name. */
function matchNodes(then: Outline, now: Outline): Map<string, OutlineNode> {
	const matches = new Map<string, OutlineNode>();
	const isNew = (node: OutlineNode): boolean => then.nodes.every(({ id }) => id !== node.id);
	for (const old of then.nodes) {
		const node =
			now.nodes.find(({ id }) => id === old.id) ??
			now.nodes.find((candidate) => candidate.name === old.name && isNew(candidate));
		if (node?.type === old.type) matches.set(old.name, node);
	}
	return matches;
}

const sameStart = (a: Wire, b: Wire): boolean => a.from === b.from && a.output === b.output;
const sameWire = (a: Wire, b: Wire): boolean =>
	sameStart(a, b) && a.to === b.to && a.input === b.input;

/** A wire that is gone is replaced by new ones that lead to the same step, through added nodes. */
function detour(wire: Wire, before: Wire[], now: Outline): Wire[] {
	if (now.wires.some((other) => sameWire(other, wire))) return [wire];
	return now.wires.filter(
		(other) =>
			sameStart(other, wire) &&
			!before.some((old) => sameWire(old, other)) &&
			now.wires.every(({ to, input }) => to !== other.to || input === 0) &&
			reachable(now.wires, [other.to]).has(wire.to),
	);
}

function toRefresh(position: Position, then: Outline, matches: Map<string, OutlineNode>): string[] {
	const once = position.ran.filter(({ name, times }) => times === 1 && matches.has(name));
	const chosen = new Set<string>();
	let edited = false;
	for (const { name } of once) {
		const node = matches.get(name) as OutlineNode;
		const isEdited = then.nodes.find((old) => old.name === name)?.print !== node.print;
		// A loop keeps its place in memory, which another run would move on.
		if (position.loops.includes(name) || node.kind === 'changing') continue;
		if (node.kind === 'listed' || isEdited) chosen.add(name);
		edited ||= isEdited;
	}
	// A loop holds copies of its items, so a mended mapping reaches it only through its feeders.
	for (const loop of edited ? position.loops : []) {
		let feeder = position.ran.find(({ name }) => name === loop)?.fedBy?.from;
		for (let step; (step = once.find(({ name }) => name === feeder)); feeder = step.fedBy?.from) {
			const node = matches.get(step.name) as OutlineNode;
			if (node.kind !== 'harmless' || node.callsOut || position.loops.includes(step.name)) break;
			chosen.add(step.name);
		}
	}
	return once
		.filter(({ name }) => chosen.has(name))
		.map(({ name }) => matches.get(name)?.name ?? name);
}

export function fit(then: Outline, position: Position, now: Outline): Fit {
	const misfit = (why: string): Fit => ({ ok: false, why });
	const matches = matchNodes(then, now);
	const changing = then.nodes.filter(
		({ name, kind }) => kind === 'changing' && position.ran.some((step) => step.name === name),
	);
	const needed = [...position.pending.flatMap(({ from, to }) => [to, from]), ...position.loops];
	const gone = [...needed, ...changing.map(({ name }) => name)].find((name) => !matches.has(name));
	if (gone) return misfit(`the node ${quote(gone)} was removed from the workflow, or replaced`);

	const names = new Map([...matches].map(([old, { name }]) => [old, name]));
	const renamed = (wire: Wire): Wire => ({
		...wire,
		from: names.get(wire.from) ?? '',
		to: names.get(wire.to) ?? '',
	});
	const before = then.wires.map(renamed);
	const pending = position.pending.map((wire) => detour(renamed(wire), before, now));
	const cut = position.pending.find((_, index) => pending[index].length === 0);
	if (cut) return misfit(`${quote(cut.from)} no longer leads to ${quote(cut.to)}`);

	const targets = (wires: Wire[]): string[] => wires.map(({ to }) => to);
	const aheadThen = reachable(then.wires, targets(position.pending));
	const aheadNow = reachable(now.wires, targets(pending.flat()));
	const again = changing.find(({ name }) => {
		const node = matches.get(name) as OutlineNode;
		return node.kind === 'changing' && aheadNow.has(node.name) && !aheadThen.has(name);
	});
	if (again)
		return misfit(
			`the step ${quote(again.name)} has run, and was moved so that it would run again`,
		);
	return { ok: true, plan: { names, pending, refresh: toRefresh(position, then, matches) } };
}

/**
 * Whether a loop can go on with refreshed items after `handed` of the old ones, without repeating
 * or missing one. The items are given as JSON.
 */
export function canRefeed(old: string[], fresh: string[], handed: number): boolean {
	if (old.slice(0, handed).every((item, index) => item === fresh[index])) return true;
	const [done, left] = [new Set(old.slice(0, handed)), new Set(old.slice(handed))];
	const moved = (item: string, index: number): boolean =>
		item !== old[index] && (index < handed ? left : done).has(item);
	return old.length === fresh.length && !fresh.some(moved);
}
