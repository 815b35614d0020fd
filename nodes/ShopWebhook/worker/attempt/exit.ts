// Which output an event leaves by. Only an execution sees the wires as they are published now.
import type { Admission } from '../../inbox/queue/admission';
import { lostWireWarning } from '../../messages/orders';
import { orderRules, onceAs } from '../../policy/orders/mention';
import { route } from '../../policy/outputs';
import { intakeOf } from '../../policy/settings';
import { missingWire, readWiring, type Wiring } from '../../policy/wiring';
import { LeaseLostError, type AttemptHost } from './host';

export interface Exit {
	output?: number;
	/** Set if that output has no wire. */
	wire?: ReturnType<typeof missingWire>;
}

const leadsOn = ({ output, wire }: Exit): boolean => output !== undefined && !wire;

/** An update that was to open its order stays an update if the order's output never had a wire. */
export async function findExit(
	{ settings, open, now }: AttemptHost,
	{ event, endpoint }: Admission,
	wiring: Wiring | undefined,
): Promise<Exit> {
	const exitFor = (name: string): Exit => {
		const output = route(settings, { name, test: event.test });
		if (output === undefined) return {};
		return { output, wire: missingWire(readWiring(endpoint.wiring), wiring, output) };
	};
	const exit = exitFor(event.name);
	if (leadsOn(exit)) return exit;

	const inbox = await open();
	if (exit.wire === 'lost' && exit.output !== undefined) {
		const warning = lostWireWarning(event.name, settings.outputs[exit.output].pattern ?? null);
		await inbox.health.raiseWarning(endpoint.id, warning, now());
		// As an update it would be done, and nothing would be left to replay once the wire is back.
		return exit;
	}
	const { sentAs } = event;
	if (sentAs === null || event.changed || !leadsOn(exitFor(sentAs))) return exit;
	const staysOpening =
		onceAs(sentAs, orderRules(intakeOf(settings), endpoint.sender ?? '')) === 'opening';
	const asSent = await inbox.orders.runAsSent(event, staysOpening, now());
	if (!asSent) throw new LeaseLostError();
	const { name, role, happening, leads } = asSent;
	Object.assign(event, { name, role, happening, leads, sentAs: null });
	return exitFor(name);
}
