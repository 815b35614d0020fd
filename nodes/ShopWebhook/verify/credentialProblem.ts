import type { Credential } from './credential';
import { SCHEMES } from './schemes';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** Says why no delivery can be verified with this credential, if that is so. */
export function credentialProblem(credential: Credential): string | undefined {
	const { scheme, secret, previousSecret } = credential;
	if (!Object.hasOwn(SCHEMES, scheme)) return 'The credential names no known sender. Choose one.';
	if (!secret)
		return "No secret is set. Copy the endpoint's secret from the shop into the credential.";
	const isBase64 = (text: string): boolean => /^(whsec_)?[A-Za-z0-9+/]{2,}={0,2}$/.test(text);
	if (scheme === 'standardWebhooks' && ![secret, previousSecret || secret].every(isBase64)) {
		return 'A Standard Webhooks secret is "whsec_" followed by Base64. Copy it from the sender again.';
	}
	if (scheme === 'hmac' && !HEADER_NAME.test(credential.signatureHeader)) {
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
