import { clip, counted, quote } from '../basics/text';
import { DAY_MS, HOUR_MS, inZone } from '../basics/time';
import type {
	ConnectionState,
	Gap,
	ImportResult,
	ShopFault,
	ShopTrouble,
} from '../model/connection';
import type { Warning } from '../model/warning';
import { BARS, FORGOTTEN } from './orders';

const PERMALINKS = 'In WordPress, choose anything but "Plain" under Settings → Permalinks.';

const FAULTS: Record<ShopFault, (detail: string) => string> = {
	notConnected: () =>
		'The trigger has no connection to the shop. Switch on "Manage Webhooks and Fetch Orders" in it, and publish.',
	noTrigger: () =>
		"The trigger, which alone talks to the shop, does not answer. Check that its workflow is published, and that n8n's main process runs.",
	noCredential: () =>
		"One of the trigger's credentials cannot be read. Choose both in the trigger, and publish.",
	heldAsCopy: () =>
		'This may be a copy, so it leaves the shop alone until someone has answered that. Get Health shows the question.',
	secondShop: () =>
		'The shop names itself differently than before, so its orders wait until someone has answered that. Get Health shows the question.',
	noWebhook: () => "The shop has no webhook with the trigger's address, where it would be kept.",
	noSecret: () => "The trigger's other credential has no Secret. Enter one.",
	incomplete: (what) => `The connection's credential lacks ${what}. Fill that in.`,
	otherSender: () =>
		"The connection's credential is for another kind of shop than the trigger's other credential. Choose the same in both.",
	notEncrypted: () =>
		'The address begins with http://, so the key would travel without TLS. Write it with https://.',
	unreachable: (code) =>
		`The shop does not answer (${code}). Check its address, and that n8n can reach it.`,
	down: (status) => `The shop answers with the error ${status}.`,
	throttled: () => 'The shop wants fewer requests.',
	redirected: (to) =>
		`The shop leads on to ${quote(to)}. Keys are not sent after it. If that is the shop, enter its address as it is there, with or without https and www.`,
	notJson: () =>
		`The shop answers with a page, and not with the data of its API. Check the address, and that no maintenance page or firewall is in the way. With WooCommerce, the cause is often plain permalinks. ${PERMALINKS}`,
	plainPermalinks: () =>
		`The shop has plain permalinks, with which its API refuses all keys. ${PERMALINKS}`,
	wrongKey: (more) =>
		`The shop does not accept the key. Copy the key and its secret again, or make new ones. ${more}`.trim(),
	readOnly: () =>
		'The key is read-only, so no webhook can be registered. Give it the permission Read/Write.',
	forbidden: (right) => `The key lacks ${right}.`,
	blocked: () =>
		"A firewall or a security plugin in front of the shop turns n8n away (403). Let n8n's address through.",
	refused: (words) => `The shop refuses with ${quote(words)}.`,
	partial: (more) =>
		`The shop's answer was not complete, so the same orders are asked for again. ${more}`.trim(),
	overloaded: () =>
		'Too many events are pending to take more. Find out why, or raise "Max Pending Events".',
	otherSecret: () =>
		"The shop signs with the app's client secret. Enter that as the Secret in the trigger's other credential.",
	extraAuthentication: () =>
		"The shop cannot send extra authentication. Set that to None in the trigger's other credential.",
};

export const describeShopTrouble = ({ fault, detail = '' }: ShopTrouble): string =>
	FAULTS[fault](clip(detail));

export const describeNoFetching = (trouble: ShopTrouble): string =>
	`The shop cannot be asked for orders that never came. ${describeShopTrouble(trouble)} They are fetched once it can.`;

export const describeNoUpkeep = (trouble: ShopTrouble): string =>
	`The shop's webhooks cannot be looked after. ${describeShopTrouble(trouble)}`;

export const troubleWarning = (message: string, { fault }: ShopTrouble): Warning => ({
	kind: `shop ${fault}`,
	message,
	quietMs: 6 * HOUR_MS,
});

type Hook = ConnectionState['webhooks'][number];

export function describeWebhook({ topic, state }: Hook): string {
	const hook = `The shop's webhook for ${quote(topic)}`;
	const meanwhile =
		'Meanwhile, such events are not delivered. Orders and their changes still come by fetching.';
	if (state === 'paused')
		return `${hook} was paused by someone, and is left that way. If that is not meant, set it to Active in the shop. ${meanwhile}`;
	if (state === 'disabled')
		return `${hook} is switched off. If that is not meant, switch it on in the shop. ${meanwhile}`;
	return `${hook} is missing. In the shop, add this event to a webhook that has the trigger's Production URL. ${meanwhile}`;
}

export const webhookWarning = (hook: Hook): Warning => ({
	kind: `webhook ${hook.state} ${hook.topic}`,
	message: describeWebhook(hook),
	quietMs: DAY_MS,
});

export const revivedWarning = (topics: string[]): Warning => ({
	kind: 'revived',
	message: `The shop had switched off or deleted its webhook for ${topics.map(quote).join(', ')}, which is now active again. Missed orders and changes are fetched, but orders from before the connection only by Endpoint: Fetch. What to do: If n8n was not down, find out why deliveries failed.`,
	quietMs: HOUR_MS,
});

export const undeliverableWarning = (address: string): Warning => ({
	kind: `undeliverable ${clip(address)}`,
	message: `The shop most likely cannot deliver to ${quote(address)}, since it needs a public address on a usual port, best with HTTPS. New orders then come by fetching alone, a few minutes late. What to do: Enter a public address under the trigger's option "Public URL" (publicUrl).`,
	quietMs: DAY_MS,
});

export const fetchedWarning = (count: number, examples: string[]): Warning => ({
	kind: 'fetched',
	message: `${counted(count, 'order or event was', 'orders or events were')} never delivered, and had to be fetched from the shop, such as ${examples.map(quote).join(', ')}. They are in the inbox now. What to do: If n8n was not down, find out why deliveries fail.`,
	quietMs: HOUR_MS,
});

export const describeGap = ({ from, to }: Gap, timeZone: string): string =>
	`From ${inZone(from, timeZone)} to ${inZone(to, timeZone)}, neither n8n nor a receiver took deliveries, and the sender does not send those again. So orders may be missing. What to do: Compare that time with the shop, and check that its webhook is still switched on. Then acknowledge the gap in the dashboard, or with Endpoint: Acknowledge Gap.`;

export const gapWarning = (gap: Gap, timeZone: string): Warning => ({
	kind: `gap ${gap.from}`,
	message: describeGap(gap, timeZone),
	quietMs: 0,
});

export const IMPORT_RESULTS: Record<ImportResult, string> = {
	imported: 'The order is stored, and runs like a delivered one.',
	wouldImport: 'The order is not known, and would run.',
	updated: 'The order is known, and what has happened to it since runs.',
	wouldUpdate: 'The order is known, and what has happened to it since would run.',
	known: 'The order is known already, and does not run again.',
	older: 'The order is from before that time, and nothing of it runs.',
	cancelled: BARS.cancelled,
	needsPerson: `${FORGOTTEN} A person has to say whether it runs.`,
	draft: BARS.draft,
	unpaid: `${BARS.unpaid} It runs when it is paid.`,
	test: 'The shop marks this as a test, so it is left out.',
};
