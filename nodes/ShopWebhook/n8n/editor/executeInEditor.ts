import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';

import { describeBooksBehind } from '../../messages/lookUps';
import { describeTwiceWired } from '../../messages/orders';
import { describeMismatch, SENDER_ERROR_ADVICE } from '../../messages/senderWarnings';
import { describeTestRun, UNGUARDED } from '../../messages/testRuns';
import { describeUnknownSteps } from '../../messages/warnings';
import { describeLostWires, describeShifts, describeTestEvent } from '../../messages/wiring';
import { isMismatch } from '../../policy/senderMismatch';
import { twiceWired } from '../../policy/orders/twiceWired';
import { onOutput, route, testOutput } from '../../policy/outputs';
import type { Settings } from '../../policy/settings';
import { readWiring, shiftsBetween, stepsCutOff, type Wiring } from '../../policy/wiring';
import { SENDER_ERROR } from '../../senders/woocommerce';
import { unknownStepsIn } from '../../worker/chores/snapshot';
import { endpointRef, inboxOpener, readSettings } from '../context';
import { readCredential } from '../credentials';
import { toHint } from '../engine/hints';
import { snapshotOf } from '../engine/snapshot';
import { isGuarded } from '../engine/testRuns/hook';
import { toError } from '../toError';
import { connectionWarning } from './connectionChecks';
import { examineOrder } from './testedOrder';

const STAND_IN =
	'There is no sample of this event in its true shape, so map no field from this body. Under "Test With", choose a delivery, a stored event, or your own.';

/** As it was last published. A test needs no inbox, so one that is away does not matter. */
async function acceptedWiring(context: IExecuteFunctions): Promise<Wiring | undefined> {
	const endpoints = await inboxOpener(context)()
		.then(async (inbox) => await inbox.endpoints.ownedEndpoints(endpointRef(context)))
		.catch(() => []);
	return readWiring(endpoints[0]?.wiring ?? null);
}

/** What production would warn of. */
async function warnOfSettings(context: IExecuteFunctions, settings: Settings): Promise<void> {
	const sender = (await readCredential(context, true).catch(() => undefined))?.scheme;
	const seen = snapshotOf(context);
	const unknown = unknownStepsIn(seen, settings);
	const accepted = await acceptedWiring(context);
	const shifts = shiftsBetween(accepted, seen.wiring);
	const cutOff = stepsCutOff(accepted, seen.wiring).filter((name) => seen.stepNames.includes(name));
	const twice = sender && seen.graph && twiceWired(seen.graph(), sender, settings);
	const messages = [
		twice && describeTwiceWired({ ...twice, step: plain(twice.step) }),
		sender && isMismatch(sender, settings) && describeMismatch(sender, settings),
		unknown.length > 0 && describeUnknownSteps(unknown.map(plain)),
		shifts.length > 0 && describeShifts(shifts).replace(/[<&]/g, '?'),
		cutOff.length > 0 && describeLostWires(cutOff.map(plain)),
		seen.booksBehindLookUp.length > 0 && describeBooksBehind(seen.booksBehindLookUp.map(plain)),
		await connectionWarning(context),
	];
	for (const message of messages)
		if (message) context.addExecutionHints({ message, type: 'warning', location: 'outputPane' });
}

/** In the editor a test dispatch leaves by its event's output, so that branch can be built. */
export async function executeInEditor(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const settings = readSettings(context);
	const { outputs } = settings;
	const { isStandIn, isUnmarked, refusal, ...json } = context.getInputData()[0]?.json ?? {};
	if (typeof refusal === 'string') throw toError(context.getNode(), refusal);
	if (typeof json.event !== 'string' || !('body' in json)) return onOutput(outputs);

	const asReal = { name: json.event, test: false };
	const routed = route({ outputs, testDispatches: 'likeReal' }, asReal);
	const output = routed ?? testOutput(outputs) ?? 0;
	// The editor opens the first output's tab, wherever the item is.
	const where = output > 0 ? `Open the tab "${plain(outputs[output].displayName)}" to see it.` : '';
	if (routed === undefined) {
		const what =
			json.event === SENDER_ERROR
				? SENDER_ERROR_ADVICE
				: `The event "${plain(json.event)}" has no output, so production would store it as ignored, unless it is a test dispatch.`;
		const message = `${what} ${where}`;
		context.addExecutionHints({ message, type: 'warning', location: 'outputPane' });
	} else if (where) {
		context.addExecutionHints({
			message: `Received "${plain(json.event)}". ${where}`,
			location: 'outputPane',
		});
	}
	if (isStandIn)
		context.addExecutionHints({ message: STAND_IN, type: 'warning', location: 'outputPane' });
	if (json.test && !isUnmarked && settings.testDispatches !== 'likeReal')
		context.addExecutionHints({
			message: `Here it leaves by its event's output. ${describeTestEvent(settings)}`,
			type: 'warning',
			location: 'outputPane',
		});
	await warnOfSettings(context, settings);
	const { heldBecause } = await examineOrder(context, [json]);
	if (heldBecause && !isGuarded(context)) throw toError(context.getNode(), UNGUARDED);
	context.addExecutionHints(toHint(describeTestRun(heldBecause)));
	return onOutput(outputs, output, { json, pairedItem: 0 });
}

/** Hints are HTML, and an event's name is the sender's. */
function plain(text: string): string {
	return text.slice(0, 100).replace(/[^\p{L}\p{N}_./:*… -]/gu, '?');
}
