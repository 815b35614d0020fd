// Senders whose requests no credential can verify. Without this, they would be told to check the secret.
import { header, type RawRequest } from '../verify/request';

interface Unsupported {
	name: string;
	why: string;
	/** Fits a header's name, the user agent, or the beginning of the body. */
	header?: RegExp;
	agent?: RegExp;
	body?: RegExp;
}

const ADOBE: Unsupported = {
	name: 'Adobe I/O Events',
	why: 'begins with a challenge, which the trigger does not answer',
	header: /^x-adobe-/,
	agent: /^Adobe\b/i,
};

const UNSUPPORTED: Unsupported[] = [
	{ name: 'Ecwid', why: 'signs two fields and not the body', header: /^x-ecwid-/ },
	{
		name: 'Adyen',
		why: 'puts its signature into the body',
		agent: /^Adyen\b/i,
		body: /"(notificationItems|hmacSignature)"\s*:/,
	},
	{ name: "Mollie's classic webhook", why: 'is not signed', body: /^id=[a-z]{2,4}_[\w.]+\s*$/ },
	ADOBE,
];

/** So much of a body is enough to tell its sender, or a ping. */
export const TELLING_BYTES = 8192;

const adviceFor = ({ name, why }: Unsupported): string =>
	`This request seems to come from ${name}, which ${why}. The trigger cannot verify this sender, and no setting changes that. Take its requests with n8n's Webhook node, and fetch what they announce from its API.`;

export const ADOBE_ADVICE = adviceFor(ADOBE);

/** Nothing unless the request looks like one of theirs. */
export function unsupportedAdvice({ headers, raw }: RawRequest): string | undefined {
	const beginning = raw.toString('latin1', 0, TELLING_BYTES);
	const found = UNSUPPORTED.find(
		(sender) =>
			Object.keys(headers).some((name) => sender.header?.test(name)) ||
			sender.agent?.test(header(headers, 'User-Agent')) ||
			sender.body?.test(beginning),
	);
	return found && adviceFor(found);
}
