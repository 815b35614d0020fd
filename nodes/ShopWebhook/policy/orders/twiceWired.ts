// Stripe announces one payment with two events. Where both lead to one change, it is made twice.
import type { OrderNaming } from '../../model/order';
import type { Wire } from '../../model/outline';
import { senderOf } from '../../senders';
import { route } from '../outputs';
import type { Settings } from '../settings';
import { isBranch, meansToChange, traitsOf, type StepNode } from '../steps';
import { reachedFrom } from '../wiring';
import { onceAs } from './mention';

export interface Graph {
	trigger: string;
	nodes: StepNode[];
	wires: Wire[];
}

export interface TwiceWired {
	events: [string, string];
	step: string;
}

/** The sender's two events for one order, unless Once per Order lets only one of them run. */
export function announcedTwiceBy(sender: string, settings: Settings): [string, string] | undefined {
	const events = senderOf(sender).orders.announcedTwiceBy;
	const naming: OrderNaming = { sender, numberFields: [], oncePerOrder: settings.oncePerOrder };
	return events?.some((name) => onceAs(name, naming) !== 'opening') ? events : undefined;
}

function stepsBehind(
	{ trigger, nodes, wires }: Graph,
	output?: number,
	untilBranch = false,
): StepNode[] {
	const first = wires.filter((wire) => wire.from === trigger && wire.output === output);
	const branches = untilBranch ? nodes.filter(isBranch).map(({ name }) => name) : [];
	const reached = reachedFrom(
		first.map(({ to }) => to),
		wires.filter(({ from }) => !branches.includes(from)),
	);
	return nodes.filter(({ name }) => reached.has(name));
}

export function twiceWired(
	graph: Graph,
	sender: string,
	settings: Settings,
): TwiceWired | undefined {
	const events = announcedTwiceBy(sender, settings);
	if (!events) return undefined;
	const outputs = events.map((name) => route(settings, { name, test: false }));
	// Behind an output that both share, a branch most likely tells them apart.
	const [one, other] = outputs.map((output) =>
		stepsBehind(graph, output, outputs[0] === outputs[1]),
	);
	const shared = one.find((node) => {
		const nature = traitsOf(node, settings);
		return other.includes(node) && !nature.safe && meansToChange(node, nature);
	});
	return shared && { events, step: shared.name };
}
