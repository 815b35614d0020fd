import { checkAuthentication } from '../verify/authentication';
import { parseBody, type Json } from '../verify/body';
import type { Credential } from '../verify/credential';
import { credentialProblem } from '../verify/credentialProblem';
import type { RawRequest } from '../verify/request';
import { SCHEMES, type Identity } from '../verify/schemes';
import { verifySignature, type Clock, type Verified } from '../verify/signature';
import type { Outcome } from './verdict';

export type Genuine = { kind: 'genuine'; identity: Identity; body: Json; verified: Verified };

export type Examined = Genuine | { kind: 'turnedAway'; outcome: Outcome };

/** Everything that can be decided without the inbox. Nothing is parsed before it is verified. */
export function examine(request: RawRequest, credential: Credential, clock: Clock): Examined {
	const turnAway = (outcome: Outcome): Examined => ({ kind: 'turnedAway', outcome });
	const problem = credentialProblem(credential);
	if (problem) return turnAway({ verdict: 'credentialUnusable', fix: problem });

	const scheme = SCHEMES[credential.scheme];
	// What the headers claim, so that a refusal can be looked up by its key.
	const refuse = (outcome: Outcome): Examined => {
		const { key, name } = scheme.identify(request, null);
		return turnAway({ key, name, ...outcome });
	};

	// Both checks always run, so that the time taken does not tell which one failed.
	const verified = verifySignature(request, credential, clock);
	const unauthenticated = checkAuthentication(request.headers, credential);
	if (!unauthenticated && scheme.isPing?.(request)) return turnAway({ verdict: 'ping' });
	if (!verified.ok) return refuse({ verdict: verified.cause, fix: verified.fix });
	if (unauthenticated) return refuse({ verdict: unauthenticated.cause, fix: unauthenticated.fix });

	const parsed = parseBody(request.raw);
	if (!parsed.ok) {
		const fix = `${parsed.cause}, though its signature is right. Set the sender to send UTF-8 JSON.`;
		return refuse({ verdict: 'unreadable', cause: parsed.cause, fix });
	}
	const { body } = parsed;
	return { kind: 'genuine', identity: scheme.identify(request, body), body, verified };
}
