import { clip, counted, quote } from '../basics/text';
import { inZone, MINUTE_MS } from '../basics/time';
import type { ProblemWords } from '../policy/health';
import { NEWEST_TESTED_N8N } from '../policy/n8nVersion';
import { describeComparison } from './comparison';
import { describeGap, describeNoFetching, describeNoUpkeep, describeWebhook } from './connection';
import { BEHIND_COUNTER, describeQuestion } from './copies';
import { describeCode } from './explain';
import { onlyPaymentsWarning, SAME_SALE_ADVICE, thinEventWarning } from './orders';
import {
	describeLoss,
	describeMismatch,
	describeRejections,
	SENDER_ERROR_ADVICE,
} from './senderWarnings';
import {
	describeOutage,
	foreignProblem,
	longRunWarning,
	RESTORED,
	silentReceiverWarning,
} from './warnings';
import { describeShifts } from './wiring';

export const untestedN8nNotice = (version: string): string =>
	`n8n ${version} is newer than ${NEWEST_TESTED_N8N}, the newest that this version of Shop Webhook was tested on. Check the first orders in the ERP, and look for an update of the package.`;

/** For someone at the Shop Webhook node. They are given the workflow's time zone. */
export const HEALTH_WORDS: ProblemWords<string> = {
	foreign: ({ me }) => foreignProblem(me),
	cannotStart: ({ advice }) => advice,
	unattended: ({ open }) =>
		`Nothing is processing this endpoint's events${open > 0 ? `, of which ${open} are open` : ''}. Check that its workflow is published and n8n's main process runs. If the workflow is gone for good, use Endpoint: Remove.`,
	silentReceiver: () => silentReceiverWarning.message,
	refusals: ({ count, sender }) =>
		`${describeRejections(count, sender)} Delivery: Get Many shows why.`,
	lost: ({ count, sender }) =>
		`In the last hour, ${describeLoss(count, sender)} Delivery: Get Many shows why.`,
	senderError: () => SENDER_ERROR_ADVICE,
	gap: describeGap,
	lostInbox: ({ since }, timeZone) =>
		`The inbox that this endpoint used before ${inZone(since, timeZone)} is gone. Events that were open there will not run. Compare the orders up to then in the shop with those in the ERP, then use Endpoint: Acknowledge Gap.`,
	differences: ({ comparison }, timeZone) => describeComparison(comparison, timeZone),
	noFetching: ({ trouble }) => describeNoFetching(trouble),
	noUpkeep: ({ trouble }) => describeNoUpkeep(trouble),
	webhook: describeWebhook,
	rewired: ({ shifts }) => describeShifts(shifts),
	mismatch: ({ sender, routing }) => describeMismatch(sender, routing),
	ignored: ({ name }) =>
		`Events such as ${quote(clip(name))} are ignored, because the trigger has no output for them, or nothing is wired to it. If they should run, mend that, publish, and replay them.`,
	thinEvents: ({ name }) => thinEventWarning(name).message,
	down: (outage, timeZone) => describeOutage(outage, outage.waiting, timeZone),
	failed: ({ count }) =>
		`${count === 1 ? '1 event has' : `${count} events have`} failed. Event: Get Many with the status Failed says what to do.`,
	paused: () => 'Processing is paused. Deliveries are stored, and nothing runs.',
	onlyPayments: () => onlyPaymentsWarning.message,
	restored: () => RESTORED,
	behindCounter: () => BEHIND_COUNTER,
	question: ({ question }) => describeQuestion(question),
	troubled({ stepName, fault, total, isRefused }) {
		const where = stepName === null ? '' : ` at the step ${quote(stepName)}`;
		if (fault === 'sameSale')
			return `${counted(total, 'event waits', 'events wait')}${where}, where another event has booked the same sale. ${SAME_SALE_ADVICE}`;
		if (fault === 'behindLookUp')
			return `${counted(total, 'event waits', 'events wait')}, because ${quote(stepName ?? '')} is wired behind a look-up, where it would never run. Wire it to the step before the look-up, and publish.`;
		const why =
			fault === 'notStarted' ? 'n8n could not start the workflow' : describeCode(fault ?? '');
		return `${counted(total, 'event')} did not get through${where} (${why}), ${isRefused ? 'and a person has to mend the cause' : 'and will be tried again'}. Event: Get Many with the status Pending says more.`;
	},
	overdue: ({ minutes }) => `An event has been pending for ${minutes} minutes.`,
	longRun: ({ minutes }) => longRunWarning(minutes * MINUTE_MS).message,
	storm: () =>
		"Most of the last hour's deliveries were duplicates or rejected. Check that the shop gets its answers in time.",
	noErrorWorkflow: () =>
		"The workflow has no error workflow, so nobody would be told of a failed event. Choose one in the workflow's settings.",
	mayNotLoad: () =>
		'N8N_UNVERIFIED_PACKAGES_ENABLED is not set to true. Without it, n8n 3 does not load this package, so an upgrade would end the endpoint. Set it now, for each n8n process.',
};
