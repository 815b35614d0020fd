import { counted } from '../../basics/text';
import type { Verdict } from '../../intake/verdict';
import type { Reason } from '../../model/rows';
import type { ProblemWords } from '../../policy/health';
import { enComparison } from './enComparison';
import { enLife } from './enLife';
import { enRepairs } from './enRepairs';
import { enShop } from './enShop';
import { faultIn } from './faults';

const ASK = 'Tell whoever looks after n8n.';
const messages = (count: number): string => counted(count, 'message');

const inPlainWords = faultIn({
	timeout: 'No answer came in time',
	unreachable: 'The other side could not be reached',
	broken: 'The connection broke off',
	insecure: 'No secure connection could be made',
	other: 'An error without any explanation',
	status: (code) => `Error ${code}`,
});

/** They are given a function that writes a time. */
const problems: ProblemWords<(ms: number) => string> = {
	foreign: () => `These orders belong to another n8n, and this one runs none of them. ${ASK}`,
	cannotStart: () =>
		`Orders are stored, but a setting of the trigger keeps them from running. ${ASK}`,
	unattended: ({ open }) =>
		`Nothing is processing orders, and ${counted(open, 'message is', 'messages are')} open. The workflow is not published, or n8n is not fully running. ${ASK}`,
	silentReceiver: () => `The receiver is not running, so the shop's deliveries may fail. ${ASK}`,
	refusals: ({ count }) =>
		`The last ${counted(count, 'delivery was', 'deliveries were')} rejected. If that goes on, the shop may stop sending. The cause is under “Rejected deliveries”.`,
	lost: ({ count }) =>
		`In the last hour, ${counted(count, 'delivery was', 'deliveries were')} rejected, and this shop never sends one again. Compare the latest orders with the shop. ${ASK}`,
	senderError: () =>
		`The shop has sent errors in place of orders. Compare the latest orders with the shop. ${ASK}`,
	gap: ({ from, to }, time) =>
		`From ${time(from)} to ${time(to)}, nobody took the shop's deliveries, so orders may be missing. Compare that time with the shop, and check that it is sending again.`,
	noFetching: () => `The shop cannot be asked for orders that never came. ${ASK}`,
	noUpkeep: () => `The shop's webhooks cannot be looked after. ${ASK}`,
	webhook: ({ topic, state }) =>
		`The shop's webhook for “${topic}” is ${enShop.states[state]}. ${ASK}`,
	rewired: () =>
		`After a change to the workflow, some orders would take the wrong way, so they wait. ${ASK}`,
	mayNotLoad: () =>
		`The next major update of n8n would stop all this, unless N8N_UNVERIFIED_PACKAGES_ENABLED is set to true. ${ASK}`,
	mismatch: () =>
		`The trigger's outputs are for another kind of shop, so orders may not run. ${ASK}`,
	ignored: ({ name }) =>
		`Messages such as “${name}” do not run, because the workflow has no steps for them. ${ASK}`,
	thinEvents: () => `Stripe sends its messages without their data, so nothing is booked. ${ASK}`,
	down: ({ stepName, since, fault, waiting }, time) =>
		`The step “${stepName}” has been down since ${time(since)} (${inPlainWords(fault)}). ${waiting > 0 ? counted(waiting, 'message waits', 'messages wait') : 'Orders that need it wait'} for it, and will go on when it is back.`,
	failed: ({ count }) =>
		`${counted(count, 'message from the shop has failed, and needs', 'messages from the shop have failed, and need')} a person.`,
	paused: () => 'Processing is paused. Orders are stored, and nothing runs.',
	onlyPayments: () => `Payments come, but a setting keeps them from running. ${ASK}`,
	restored: () =>
		'The stored orders were put back from a backup, so processing is paused. Compare the orders since that backup in the shop with those in the ERP. Then press Unpause.',
	behindCounter: () =>
		`This n8n was put back to an earlier state, or a copy of it runs elsewhere, so processing is paused. ${ASK} Then answer the question of each failed order, and press Unpause.`,
	question({ question }) {
		if (question.kind === 'newAddress')
			return `n8n now runs under ${question.to}, and before under ${question.from}. It may be a copy, so the orders that were open wait, and none is fetched.`;
		if (question.kind === 'otherN8n')
			return "Another n8n has taken this shop's orders. Nothing runs in this one until someone says what it is for.";
		return question.kind === 'sameShop'
			? `Another workflow (“${question.path}”) is connected to the same shop. Nothing runs in this one until someone says what it is for.`
			: `Orders come from ${question.shop}, but your shop is ${question.known}. It may be a copy for testing, so they wait.`;
	},
	troubled: ({ stepName, total, isRefused }) =>
		`${messages(total)} from the shop did not get through${stepName ? ` at the step “${stepName}”` : ''}, and ${isRefused ? `${total === 1 ? 'needs' : 'need'} a person` : 'will be tried again'}.`,
	lostInbox: ({ since }, time) =>
		`All that was stored here before ${time(since)} is gone. Orders that were open then are not booked, and do not show here. Compare the orders up to then in the shop with those in the ERP. ${ASK}`,
	differences: ({ comparison: { differences } }) =>
		`The last comparison with the ERP found ${counted(differences, 'difference')}.`,
	overdue: ({ minutes }) => `A message from the shop has been waiting for ${minutes} minutes.`,
	longRun: ({ minutes }) =>
		`A message from the shop has been running for ${minutes} minutes. ${ASK}`,
	storm: () => `Most of the last hour's deliveries were repeated or rejected. ${ASK}`,
	noErrorWorkflow: () =>
		`The workflow has no error workflow, so nobody is told when an order fails. ${ASK}`,
};

const SENDER = 'Check that the credential names the right sender.';
const LOGIN = 'Enter the same extra authentication in the shop and in the credential.';

/** What happened and, for a rejection, what mends it. */
const verdicts: Record<Verdict, [what: string, fix?: string]> = {
	stored: ['Received and stored'],
	duplicate: ['Received again, and recognised as a duplicate'],
	ignored: ['Received and stored, without running'],
	ping: ['A ping from the shop'],
	editor: ['A test in the editor'],
	broken: ['Cut off on the way', "Check the proxy and the shop's connection."],
	unreadable: ['Signed, but not readable', 'Set the shop to send JSON in UTF-8.'],
	signatureMissing: [
		'Not signed',
		`Usually a stranger, and harmless. If it is the shop: ${SENDER}`,
	],
	signatureMalformed: [
		'Signed in an unknown form',
		`${SENDER} n8n's log says if its encoding or prefix is wrong.`,
	],
	senderUnsupported: [
		'From a sender that cannot be verified',
		"No setting mends that. n8n's log names the sender.",
	],
	signatureWrong: [
		'Wrong signature',
		"If it is the shop: Copy the shop's secret into the credential again.",
	],
	outsideWindow: ['Signed at another time', 'Set the clocks of both servers right.'],
	authenticationMissing: ['Extra authentication missing', LOGIN],
	authenticationWrong: ['Extra authentication wrong', LOGIN],
	unknownEndpoint: ['Unknown address', 'Check the URL in the shop.'],
	stalled: ['Too slow', "Check the proxy and the shop's connection."],
	replayed: ['An old request, sent again', 'Nothing to do: a true message gets in with its retry.'],
	tooLarge: ['Too large', 'Raise N8N_PAYLOAD_SIZE_MAX in n8n.'],
	overloaded: ['Too many messages are waiting', 'Find out why they do not finish.'],
	crowded: ['Too many large deliveries at once', 'Nothing to do if the shop sends them again.'],
	credentialUnusable: ['The credential is incomplete', 'Open it in n8n, and fill it in.'],
	inboxUnavailable: [
		'Could not be stored',
		'Check the disk or the database. The log names the cause.',
	],
};

const reasons: Record<Reason, (step: string) => string> = {
	unanswered: (step) =>
		`${step} got no clear answer. It may have taken effect, so nothing is repeated until you say so.`,
	partlyDone: (step) => `${step} may have done all of its work, some of it, or none.`,
	stopped: () => 'Someone stopped its execution in n8n.',
	unknown: () => 'It is not known how far it got. Any step may have taken effect.',
	misfit: () => `It cannot go on with the workflow as it is now. ${ASK}`,
	differs: (step) =>
		`${step} has booked something that the workflow would now send differently, or not at all. So the order has stopped there.`,
	gaveUp: (step) =>
		`${step} kept failing until the time for retries was up. Resuming runs nothing twice.`,
	unopened: () =>
		'No payment of its order has come, so the order is not booked. If it was paid, fetch it from the shop. Resume only if the ERP has it.',
	overtaken: (step) =>
		`The order has changed in the shop while this waited. ${step} would write to the ERP again, perhaps with what is no longer true. Resume to send it, or mark it as done.`,
	never: (step) => `${step} failed, and retries are switched off. Resuming runs nothing twice.`,
};

export const en = {
	code: 'en',
	problems,
	verdicts,
	reasons,
	fault: inPlainWords,
	title: 'Shop Webhook',
	skip: 'Skip to the content',
	timesIn: (zone: string) => `Times are in ${zone}.`,
	loggedIn: (user: string, readOnly: boolean) =>
		`Logged in as ${user}${readOnly ? ', to read only' : ''}.`,
	unnamed: 'Message without a name',
	test: 'Test',
	step: (name: string | null) => (name ? `The step “${name}”` : 'The execution'),
	states: {
		failed: 'Failed',
		stuck: 'Stuck',
		underWay: 'Under way',
		pending: 'Pending',
		waiting: 'Waiting',
		running: 'Running',
		ignored: 'Not run',
		erased: 'Erased',
		done: 'Done',
		tested: 'Test only',
		earlier: 'Came earlier',
	},
	refused: {
		publicHost:
			"The dashboard is not served under the shop's host name. Open it under the one that n8n's editor has.",
		login: 'Log in to see the dashboard.',
		wait: (seconds: number) => `Too many wrong logins. Try again in ${counted(seconds, 'second')}.`,
		unavailable: `The dashboard cannot use its inbox or its credentials. n8n's log says why. ${ASK}`,
		readOnly: 'This dashboard is for reading only.',
		badForm: 'The form was cut off, or is too long. Nothing was changed.',
		otherSite:
			'This request did not come from a current page of the dashboard. Nothing was changed. Open the page again.',
	},
	notFound: {
		title: 'Not found',
		text: 'There is no such order here. It may have been cleared out.',
	},
	overview: {
		title: 'Overview',
		verdicts: {
			well: 'All is well. Orders are arriving, and are being booked.',
			noneYet: 'All is well, but no order has arrived yet.',
			someStopped: 'Orders are arriving and being booked, but some have stopped.',
			booksDiffer: 'Orders are arriving, but the ERP may differ from the shop.',
			someLost: 'Orders may have been lost.',
			notBooked: 'Orders are arriving, but are not being booked.',
			notArriving: 'Orders may not be arriving.',
		},
		noEndpoint:
			"No trigger uses this credential and inbox yet. Publish the trigger's workflow, and give the dashboard the same two.",
		today: 'Today',
		orders: 'Orders',
		events: 'Messages',
		now: 'Open now',
		open: 'Open',
		refused: 'Rejected',
		day: 'Last 24 hours',
		week: 'Last 7 days',
		needsPerson: 'Needs a person',
		stuck: 'Stuck',
		showAll: 'Show all',
		showAllThatAre: { failed: 'Show all that have failed', stuck: 'Show all that are stuck' },
		refusals: 'Rejected deliveries, last 24 hours',
		endpoints: 'Endpoints',
		lastDelivery: (time?: string) => (time ? `Last delivery: ${time}` : 'No delivery yet'),
		pausedBy: (paused: boolean, by: string, time: string) =>
			`${paused ? 'Paused' : 'Unpaused'} by ${by}, ${time}`,
		pausedInWorkflow:
			'Paused in the workflow. Whoever looks after n8n must switch off “Pause Processing” there.',
		pause: 'Pause',
		pauseEffect:
			'Orders still arrive and are kept, but none is booked until someone presses Unpause.',
		unpause: 'Unpause',
	},
	search: {
		title: 'Orders',
		label: 'Order number or text',
		submit: 'Search',
		filters: 'Filters',
		apply: 'Apply',
		any: 'Any',
		only: 'Show',
		match: 'Match',
		status: 'Status',
		name: 'Name of the message',
		endpoint: 'Endpoint',
		from: 'From',
		to: 'To',
		matches: {
			'': 'Order number first',
			erpId: 'Ids in the ERP',
			whole: 'Whole values in all data',
			loose: 'Also parts of words',
		},
		invalid: 'The search is too long, or a filter is not valid. Nothing was searched.',
		byReference: 'These match by order number or key.',
		searchErpIds: 'Search the ids in the ERP',
		searchBodies: 'Search all data for it',
		searchLoosely: 'Also match parts of words and numbers',
		none: 'Nothing matches.',
		noneYet: 'Nothing so far.',
		noneMore: 'Nothing more matches.',
		notProof:
			'That does not prove that it was never sent. Erased and old orders have no data to search, and rejected deliveries are not stored.',
		unreadable: (time: string, key: string) =>
			`A delivery of ${time} mentions it, but could not be read, and never ran. Its key: ${key}`,
		matchedIn: 'Matched in',
		inKey: 'key',
		inOrder: 'order number',
		inData: 'the data',
		full: 'More may match.',
		late: (time: string) => `The search is not finished: it has got back to ${time}.`,
		next: 'Next page',
		goOn: 'Search on',
		resumed: (count: number) =>
			count > 0
				? `${counted(count, 'message goes', 'messages go')} on.`
				: 'Nothing more was waiting to go on.',
	},
	event: {
		says: {
			pending: 'It is next in line.',
			paused: 'It waits, because processing is paused.',
			order: 'It is held until what came before it for this order is done.',
			opening: 'It waits for the order itself, which has not come yet.',
			loop: `It waits, because the workflow writes to the shop on each update, which causes the next. ${ASK}`,
			answer: 'It waits until someone has answered the question on the overview.',
			counter: 'It was just fetched from the shop, and runs in a few seconds.',
			sameSale: `It waits, because this sale is booked already, and it would book it again. ${ASK}`,
			behindLookUp: (step: string) =>
				`${step} is wired where it would never run, so this waits. ${ASK}`,
			shopAway: 'The shop could not be asked for the lines of this refund. It will be tried again.',
			sameId:
				'The shop has used this number for another order before. Look in the ERP by customer and total, not by the number.',
			cancelled: 'It did not run, because the order was cancelled before anything was booked.',
			outdated: 'It did not run, because a newer version of the order had come before it.',
			unchanged: 'It did not run, because nothing in the order had changed.',
			replaced: 'It did not run, because the order was booked in its newest version.',
			earlier: 'It did not run, because it happened before the workflow had steps for it.',
			undated:
				'It did not run, because it may have happened before the workflow had steps for it. If the ERP lacks it, start it over.',
			discarded: "It did not run, because someone has said to discard this shop's orders.",
			turn: 'It waits for another message of the same order.',
			otherOrder: 'It waits until the orders before it are through.',
			step: (step: string) => `${step} is down. The order goes on by itself when that is back.`,
			stuck: (step: string) => `${step} failed. It will be tried again, and nothing runs twice.`,
			refused: (step: string) =>
				`${step} was refused. Correct the order, or put it right in the ERP and resume it. Nothing runs twice.`,
			error: (step: string) =>
				`${step} stopped with an error, which waiting seldom mends. Correct the order, or put the cause right and resume it. Nothing runs twice.`,
			lookingUp: (step: string) =>
				`${step} got no clear answer. The workflow is asking the ERP whether it was booked, and then goes on by itself.`,
			rewired: `It waits, because a change to the workflow would send it the wrong way. ${ASK}`,
			senderError: `The shop sent an error in place of an order, so nothing ran. ${ASK}`,
			running: 'It is running now.',
			waiting: 'The workflow is in a planned wait, and goes on by itself.',
			restored: 'It comes from a backup, and may have run since.',
			forgotten:
				'This order may be from a time of which nothing is stored. It may be booked already.',
			ignored: 'It did not run, because the workflow has no steps for it.',
			draft: 'It did not run, because it shows a basket that was not ordered yet.',
			unpaid:
				'It did not run, because orders run only once they are paid, and it did not bring a paid order.',
			again: 'It did not run, because the shop had announced this already.',
			erased: 'It was received, and its data was erased.',
			done: 'The workflow has run to its end.',
			byHand: 'Someone has marked it as done.',
			tested: 'The shop sent this as a test. It is no real order.',
		},
		answer: "The other side's answer",
		detail: 'For whoever looks after n8n',
		technical: 'Details for whoever looks after n8n',
		shownAbove: 'shown here',
		stillOpen: (name: string) => `Still open: ${name}`,
		nextTry: 'Next try',
		received: 'Received',
		key: 'Key',
		shop: 'Shop',
		endpoint: 'Endpoint',
		name: 'Name of the message',
		sentAs: 'Sent as',
		sources: { imported: 'Imported by a workflow', fetched: 'Fetched from the shop' },
		history: 'History',
		earlierAttempts: (count: number) =>
			`${counted(count, 'earlier attempt is', 'earlier attempts are')} not shown.`,
		attempt: (number: number) => `Attempt ${number}`,
		attempts: {
			running: 'running',
			succeeded: 'succeeded',
			failed: 'failed',
			waiting: 'went into a wait',
			held: 'stopped before a step',
			crashed: 'n8n crashed',
			timedOut: 'timed out',
			stopped: 'stopped by someone',
			misfit: 'could not go on',
			waitLost: 'ended while it waited',
			unknown: 'outcome unknown',
			ignored: 'no steps for it',
			shopAway: 'the shop could not be asked',
		} as Record<string, string | undefined>,
		steps: {
			finished: 'finished',
			failed: 'failed',
			continued: 'failed, and the run went on',
			refreshed: 'run again, as it is safe',
			skipped: 'skipped',
			running: 'running',
			cutOff: 'cut off',
		},
		lookedUp: {
			found: 'The look-up found it in the ERP.',
			absent: 'The look-up found nothing for the second time, so it is sent again.',
			resend: 'It is sent again under the same key, by which the ERP knows if it has it already.',
			open: 'The look-up is asked again later.',
			unclear: 'The look-up could not tell.',
		},
		execution: (id: string) => `Execution ${id} in n8n`,
		copies:
			'Erasing does not reach the copies in these executions. They stay in n8n until someone deletes them there:',
		repaired: {
			resume: (by: string) => `Resumed by ${by}`,
			skip: (by: string) => `${by} said that it is in the ERP`,
			repeat: (by: string) => `${by} said that it is not in the ERP`,
			retract: (by: string) => `${by} said that it is not in the ERP after all`,
			correct: (by: string) => `Corrected by ${by}`,
			correctEntry: (by: string) => `${by} corrected what was entered`,
			acceptChanges: (by: string) => `${by} let it go on, leaving what is booked as it is`,
			takeNewer: (by: string) => `${by || 'The trigger'} took the shop's newer version`,
			callOff: (by: string) => `${by || 'The trigger'} closed it, since the shop has cancelled it`,
			markDone: (by: string) => `Marked as done by ${by}`,
			replay: (by: string) => `Started over by ${by}`,
			erase: (by: string) => `Erased by ${by}`,
		},
		sameOrder: 'All messages from the shop about this order',
		body: 'What the shop sent',
		corrected: 'The data as corrected',
		noBody: 'The data is gone: it was erased, or is older than the trigger keeps it.',
		bodyCut: 'Only the beginning is shown. The Shop Webhook node in n8n gives all of it.',
	},
	...enRepairs,
	...enLife,
	shop: enShop,
	comparison: enComparison,
};
