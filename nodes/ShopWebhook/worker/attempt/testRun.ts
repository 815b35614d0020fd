// A run in the editor has no lease, waits for no turn, and stores nothing.
import type { CallRecord } from '../../model/call';
import { OrderData } from '../../policy/calls/orderData';
import { Secrets } from '../../policy/calls/secrets';
import type { Json } from '../../verify/body';
import type { Gate } from './fence';
import { StepHistory } from './history';
import { Journal } from './journal';
import { Run } from './run';

const OPEN_GATE: Gate = {
	pass: async () => ({ kind: 'go', wasFailing: false }),
	noteRecovery: async () => {},
	giveUpTurn: async () => {},
	writer: { save: async () => {}, saveSoon: () => {} },
};

/** It gets production's calls but not its steps, so each step runs and shows what it would send now. */
export function newTestRun(body: Json = {}, calls: CallRecord[] = []): Run {
	const order = new OrderData(Buffer.from(JSON.stringify(body)));
	return new Run(new Journal({ steps: [], calls, reads: [] }), OPEN_GATE, {
		mode: 'workflow',
		secrets: new Secrets(order.mentions),
		order,
		history: new StepHistory(),
		withoutPerson: (text) => text,
	});
}
