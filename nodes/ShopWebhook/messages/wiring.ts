import { quote } from '../basics/text';
import { DAY_MS } from '../basics/time';
import type { Shift } from '../model/outline';
import type { Warning } from '../model/warning';
import { route, type Routing } from '../policy/outputs';
import { BAD_PUBLIC_URL } from '../policy/settings';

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

export const publicUrlWarning: Warning = {
	kind: 'publicUrl',
	message: `${BAD_PUBLIC_URL} Orders go on, and a connection gives the shop n8n's own address. What to do: Correct the option, and publish.`,
	quietMs: DAY_MS,
};

export const describeLostWires = (steps: string[]): string =>
	`The trigger's wire to ${steps.map(quote).join(', ')} is gone since the last publishing. n8n deletes a wire without asking when its output goes away, as on a change of "Outputs". Wire it again if that was not meant.`;

export function describeTestEvent(routing: Routing): string {
	const isIgnored = route(routing, { name: '', test: true }) === undefined;
	const fate = isIgnored ? 'is ignored' : 'leaves by the output "Test", whatever its name';
	return `The sender has marked this event as a test, so in production it ${fate}. The option "Test Dispatches" changes that.`;
}
