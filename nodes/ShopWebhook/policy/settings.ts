import { maxBodyBytes } from '../basics/environment';
import type { OrderRules } from '../model/order';
import { listOutputs, type OutputParameters, type Routing } from './outputs';

export const MAX_REPLAY_WINDOW_SECONDS = 86_400;

/** The trigger's numeric options: the editor shows these bounds, and the code enforces them. */
export const NUMBERS = {
	replayWindow: {
		label: 'Replay Window (Seconds)',
		default: 300,
		min: 1,
		max: MAX_REPLAY_WINDOW_SECONDS,
	},
	maxPending: { label: 'Max Pending Events', default: 1_000_000, min: 1, max: 100_000_000 },
	concurrency: { label: 'Executions at Once', default: 10, min: 1, max: 500 },
	callsPerSecond: { label: 'Calls per Second', default: 0, min: 0, max: 10_000 },
	retryHours: { label: 'Keep Trying For (Hours)', default: 96, min: 0, max: 8760 },
	fetchSeconds: { label: 'Fetch Every (Seconds)', default: 300, min: 10, max: 86_400 },
	holdMinutes: { label: 'Wait for the Order at Most (Minutes)', default: 15, min: 0, max: 10_080 },
	keepBodiesDays: { label: 'Keep Bodies For (Days)', default: 45, min: 0, max: 36_500 },
	keepKeysDays: { label: 'Keep Keys For (Days)', default: 90, min: 1, max: 36_500 },
};

export const LACKS_ORDER_FIELD =
	'The options "Hold Line Items and Updates" and "Sequence Field" need the option "Order By Field". Fill it in, or remove them.';

export const PUBLIC_URL = /^https?:\/\/[^?#\s]+$/;

// The editor takes no flags.
export const PLAIN_HTTP = /^\s*[hH][tT]{2}[pP]:/;

export const BAD_PUBLIC_URL =
	'The option "Public URL" must be a whole address, such as https://n8n.example.com.';

export type RetryPolicy = 'safe' | 'always' | 'never';

export interface Settings extends Routing, Record<keyof typeof NUMBERS, number> {
	/** The workflow's. */
	timeZone: string;
	rateGroup: string;
	publicUrl: string;
	/** Only the connection needs that option, so it is left out, and orders go on. */
	hasBadPublicUrl: boolean;
	paused: boolean;
	/** Orders that read and then change do not take turns. */
	overlap: boolean;
	retryPolicy: RetryPolicy;
	safeSteps: string[];
	changingSteps: string[];
	optionalSteps: string[];
	believedSteps: string[];
	orderFields: string[];
	orderNumberFields: string[];
	oncePerOrder: string[];
	opensWhen: OrderRules['opensWhen'];
	sequenceFields: string[];
	holdLineItems: boolean;
	/** Options that make no sense. Deliveries go on with the default; processing does not start. */
	problems: string[];
}

const INTAKE = [
	'routing',
	'outputs',
	'testDispatches',
	'replayWindow',
	'maxPending',
	'keepKeysDays',
	'orderFields',
	'sequenceFields',
	'orderNumberFields',
	'oncePerOrder',
	'opensWhen',
	'timeZone',
] as const;

/** All that a delivery depends on besides the credential. The receiver reads it from the inbox. */
export interface IntakeSettings extends Pick<Settings, (typeof INTAKE)[number]> {
	maxBytes: number;
}

export const intakeOf = (settings: Settings): IntakeSettings => ({
	...(Object.fromEntries(
		INTAKE.map((name) => [name, settings[name]]),
	) as unknown as IntakeSettings),
	maxBytes: maxBodyBytes(),
});

/** Until its trigger starts after an update, an endpoint's stored settings lack the newer options. */
export const readIntake = (json: string): IntakeSettings => ({
	...intakeOf(toSettings({}, {})),
	...(JSON.parse(json) as IntakeSettings),
});

function list(value: unknown, separator: RegExp): string[] {
	return String(value ?? '')
		.split(separator)
		.map((entry) => entry.trim())
		.filter(Boolean);
}

export function toSettings(
	outputs: OutputParameters,
	options: Record<string, unknown>,
	timeZone = 'UTC',
): Settings {
	const problems: string[] = [];

	const numbers = Object.entries(NUMBERS).map(([name, { label, default: fallback, min, max }]) => {
		const value = Number(options[name] === '' ? NaN : (options[name] ?? fallback));
		if (value >= min && value <= max) return [name, value];
		problems.push(`The option "${label}" must be a number from ${min} to ${max}.`);
		return [name, fallback];
	});

	function choice<T extends string>(name: string, label: string, choices: T[]): T {
		const chosen = choices.find((candidate) => candidate === (options[name] ?? choices[0]));
		if (!chosen) problems.push(`The option "${label}" must be one of: ${choices.join(', ')}.`);
		return chosen ?? choices[0];
	}

	const fields = (value: unknown): string[] => list(value, /,/);
	const orderFields = fields(options.orderField);
	const sequenceFields = fields(options.sequenceField);
	const holdLineItems = options.holdLineItems === true;
	if (orderFields.length === 0 && (holdLineItems || sequenceFields.length > 0)) {
		problems.push(LACKS_ORDER_FIELD);
	}

	const publicUrl = String(options.publicUrl ?? '').trim();
	const isUrl = PUBLIC_URL.test(publicUrl) && URL.canParse(publicUrl);

	return {
		publicUrl: isUrl ? publicUrl : '',
		hasBadPublicUrl: publicUrl !== '' && !isUrl,
		...(Object.fromEntries(numbers) as Record<keyof typeof NUMBERS, number>),
		routing: outputs.routing ?? 'shop',
		outputs: listOutputs(outputs),
		testDispatches: choice('testDispatches', 'Test Dispatches', [
			'ownOutput',
			'likeReal',
			'ignore',
		]),
		rateGroup: String(options.rateGroup ?? '').trim(),
		paused: options.paused === true,
		overlap: options.overlap === true,
		retryPolicy: choice('retryPolicy', 'Retry', ['safe', 'always', 'never']),
		safeSteps: list(options.safeSteps, /\n/),
		changingSteps: list(options.changingSteps, /\n/),
		optionalSteps: list(options.optionalSteps, /\n/),
		believedSteps: list(options.believedSteps, /\n/),
		orderFields,
		orderNumberFields: fields(options.orderNumberField),
		oncePerOrder: list(options.oncePerOrder, /[\n,]/),
		opensWhen: choice('opensWhen', 'Order Opens When', ['placed', 'paid']),
		sequenceFields,
		holdLineItems,
		timeZone,
		problems,
	};
}
