import { placesIn, type Credential } from '../verify/credential';
import { headerIn } from '../verify/fields';
import { isSender, SENDERS } from '.';
import { secretHeaders } from './headers';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

function placeProblem(place: string, credential: Credential): string | undefined {
	const name = headerIn(place);
	if (name === undefined ? !/^body:\s*\w/i.test(place) : !HEADER_NAME.test(name))
		return 'Write "Event Name From", "Event ID From" and "Test Flag From" as header:Name or body:some.path.';
	return name && secretHeaders(credential).includes(name)
		? `The header ${name} holds a signature or a secret, so it cannot describe an event.`
		: undefined;
}

/** For the credential's test. A delivery is not refused for it, since that would lose more. */
export const missingEventId = ({ scheme, keyFrom, equalBodies }: Credential): string | undefined =>
	SENDERS[scheme].signing.isAdjustable && equalBodies === 'byId' && !keyFrom
		? 'Fill in "Event ID From", or choose under "Equal Bodies". Otherwise a sender that posts the same body for each change loses all but the first.'
		: undefined;

/** Says why no delivery can be verified with this credential, if that is so. */
export function credentialProblem(credential: Credential): string | undefined {
	const { scheme, secret, previousSecret } = credential;
	if (!isSender(scheme)) return 'The credential names no known sender. Choose one.';
	if (!secret)
		return "No secret is set. Copy the endpoint's secret from the shop into the credential.";
	if ([secret, previousSecret].includes('whsec_'))
		return 'The secret goes on after "whsec_". Copy all of it from the sender.';
	const misplaced = placesIn(credential)
		.map((place) => placeProblem(place, credential))
		.find(Boolean);
	if (misplaced) return misplaced;
	if (SENDERS[scheme].signing.isAdjustable && !HEADER_NAME.test(credential.signatureHeader)) {
		return 'The signature header needs a name without spaces or a colon, such as X-Signature.';
	}
	switch (credential.authentication) {
		case 'none':
			return undefined;
		case 'basic':
			return credential.user ? undefined : 'Basic authentication needs a user. Enter it.';
		case 'bearer':
			return credential.token ? undefined : 'Bearer authentication needs a token. Enter it.';
		case 'header':
			return HEADER_NAME.test(credential.headerName) && credential.headerValue
				? undefined
				: 'API key authentication needs a header name without spaces or a colon, and a value.';
		default:
			return 'The credential names no known extra authentication. Choose one.';
	}
}
