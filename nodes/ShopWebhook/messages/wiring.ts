import { quote } from '../basics/text';
import { DAY_MS } from '../basics/time';
import type { Shift } from '../model/outline';
import type { Warning } from '../model/warning';

const named = (pattern: string | null): string =>
	pattern === null ? 'test dispatches' : pattern === '*' ? 'any other event' : quote(pattern);

export function describeShifts(shifts: Shift[]): string {
	const wires = shifts.map(
		({ node, from, to }) =>
			`${quote(node)} ${from === undefined ? 'may have been wired to an output that was deleted' : `was wired to ${named(from)}`}, and would now get ${named(to)}.`,
	);
	return `The trigger's outputs have moved under their wires. ${wires.join(' ')} Those events wait. What to do: Move the wires, and publish. If it is meant so, use Endpoint: Confirm Wiring in the Shop Webhook node.`;
}

export const shiftWarning = (shifts: Shift[], version: string): Warning => ({
	kind: `shift ${version}`,
	message: describeShifts(shifts),
	quietMs: DAY_MS,
});
