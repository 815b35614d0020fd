// What the editor shows before anything has run. It evaluates these as expressions, so they see
// the parameters, but no credential and none of the node's Settings.
import type { NodeHint } from 'n8n-workflow';

import { testWebhookUrl } from '../../basics/environment';
import { OUTPUTS_EXPRESSION, type Output } from '../../policy/outputs';
import { BAD_PUBLIC_URL, LACKS_ORDER_FIELD, PUBLIC_URL } from '../../policy/settings';

// n8n takes a part that starts with a colon for a variable, and the others never reach a path.
const BAD_PATH = /(^|\/):|[?#%\\]/;
const BAD_PATH_ADVICE =
	'The path cannot be reached as it is written. Leave out ? # % and \\, and start no part of it with a colon.';

export const pathProblem = (path: string): string | undefined =>
	BAD_PATH.test(path) ? BAD_PATH_ADVICE : undefined;

const DOUBLE_OUTPUT_ADVICE =
	'Two outputs are for the same event, which leaves only by the first. Delete the one marked "Twice". One output can have several wires.';

export const doubleOutputProblem = (outputs: Output[]): string | undefined =>
	outputs.some(({ isDouble }) => isDouble) ? DOUBLE_OUTPUT_ADVICE : undefined;

export const WAITING = `Send a signed test delivery to ${testWebhookUrl()} followed by the trigger's Path`;

const hasDoubleOutput = `${OUTPUTS_EXPRESSION}.some((output) => output.isDouble)`;
const waitsForDelivery = "$parameter.testWith === 'delivery'";
const hasBadPath = `${BAD_PATH}.test($parameter.path.trim())`;
const given = (option: string): string =>
	`String($parameter.settings.${option} || '').trim() !== ''`;
const lacksOrderField = `(!(${given('orderField')}) && ($parameter.settings.holdLineItems === true || ${given('sequenceField')}))`;
const hasBadPublicUrl = `(${given('publicUrl')} && !${PUBLIC_URL}.test(String($parameter.settings.publicUrl).trim()))`;

const hint = (condition: string, message: string, type: NodeHint['type'] = 'danger'): NodeHint => ({
	message,
	type,
	location: 'outputPane',
	displayCondition: `={{ ${condition} }}`,
});

export const pathHint = hint(hasBadPath, BAD_PATH_ADVICE);

export const triggerHints: NodeHint[] = [
	pathHint,
	hint(lacksOrderField, `${LACKS_ORDER_FIELD} Until then, nothing would run.`),
	hint(hasBadPublicUrl, BAD_PUBLIC_URL),
	hint(hasDoubleOutput, DOUBLE_OUTPUT_ADVICE),
	// While it waits, n8n shows the URL only for its own Webhook node. A hint's text cannot hold the path.
	{
		...hint(waitsForDelivery, `${WAITING}. The whole address is under "Webhook URLs".`, 'info'),
		whenToDisplay: 'beforeExecution',
	},
	// n8n runs no code of a node with mock data, and no expression here can tell that from a delivery.
	{
		...hint(
			`${waitsForDelivery} && $parameter.routing !== 'single'`,
			'Mock or pinned data always runs the branch of the first output, whatever its event. For data of your own, choose "My Own Event" under "Test With".',
			'info',
		),
		whenToDisplay: 'afterExecution',
	},
	hint(
		'$parameter.settings.paused === true',
		'While "Pause Processing" is published, deliveries are stored and nothing runs. To go on, switch it off and publish.',
		'warning',
	),
];

// The canvas shows the draft, and cannot know whether processing is paused.
const pathOr = (other: string): string => `={{ ${hasBadPath} ? '⚠ Change the path' : ${other} }}`;

export const dashboardSubtitle = pathOr('$parameter.path');
export const triggerSubtitle = pathOr(
	`${lacksOrderField} ? '⚠ Needs Order By Field' : ${hasBadPublicUrl} ? '⚠ Check Public URL' : $parameter.path`,
);
