import type { IncomingHttpHeaders } from 'node:http';

import { clip } from '../basics/text';
import { placesIn, type Credential } from '../verify/credential';
import { headerIn } from '../verify/fields';
import { header } from '../verify/request';
import { SENDERS } from '.';

/** These prove who sent a request, and must reach no item, log or key. */
export function secretHeaders(credential: Credential): string[] {
	const { headers } = SENDERS[credential.scheme].signing.format(credential);
	const apiKey = credential.authentication === 'header' ? [credential.headerName] : [];
	return [...headers, ...apiKey, 'Authorization', 'Proxy-Authorization', 'Cookie'].map((name) =>
		name.toLowerCase(),
	);
}

/** The item's `headers`. */
export function describingHeaders(
	headers: IncomingHttpHeaders,
	credential: Credential,
): Record<string, string> {
	const named = placesIn(credential).flatMap((place) => headerIn(place) ?? []);
	const secret = secretHeaders(credential);
	const present = [...SENDERS[credential.scheme].headers, ...named].filter(
		(name) => header(headers, name) && !secret.includes(name),
	);
	return Object.fromEntries(present.map((name) => [name, clip(header(headers, name))]));
}
