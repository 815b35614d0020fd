// Outside an execution, each read of a credential makes n8n build a V8 isolate, which is more work
// than a delivery. So they are read when needed, and again only after an edit.
import type { FunctionsBase } from 'n8n-workflow';

import { orAfter } from '../basics/failures';
import { toCredential, type Credential } from '../verify/credential';
import { storedVersion } from './engine/storedCredential';
import { shared } from './shared';

/** How long an edit of a credential can go unnoticed; `fresh`, where something hints at one. */
export const MAX_AGE_MS = { usual: 5000, fresh: 1000 };
const PATIENCE_MS = 1000;

export function credentialId(context: FunctionsBase, type = 'shopWebhookApi'): string {
	return context.getNode().credentials?.[type]?.id ?? '';
}

export interface CachedCredential {
	readAt: number;
	reading: Promise<object>;
	/** What the last read that ended gave. */
	known?: object;
	/** Of the stored credential that `known` was read from. */
	version?: string;
}

async function read(
	context: FunctionsBase,
	type: string,
	entry: Pick<CachedCredential, 'known' | 'version'>,
): Promise<object> {
	const version = await storedVersion(context, type);
	if (version !== undefined && version === entry.version && entry.known) return entry.known;
	const known = await context.getCredentials(type);
	Object.assign(entry, { known, version });
	return known;
}

function cached(context: FunctionsBase, type: string, maxAgeMs: number): CachedCredential {
	const { credentials } = shared;
	const name = `${type} ${credentialId(context, type)}`;
	const last = credentials.get(name);
	if (last && performance.now() - last.readAt < maxAgeMs) return last;
	const learned = { known: last?.known, version: last?.version };
	const entry = Object.assign(learned, {
		readAt: performance.now(),
		reading: read(context, type, learned),
	});
	credentials.set(name, entry);
	entry.reading.catch(() => credentials.get(name) === entry && credentials.delete(name));
	return entry;
}

export async function readCredentialData(
	context: FunctionsBase,
	type: string,
	maxAgeMs = MAX_AGE_MS.usual,
): Promise<Record<string, unknown>> {
	const { reading, known } = cached(context, type, maxAgeMs);
	// While a flood keeps n8n from answering, the last word is better than refusing an order.
	return { ...(await (known ? orAfter(reading, PATIENCE_MS, known) : reading)) };
}

export async function readCredential(context: FunctionsBase, fresh = false): Promise<Credential> {
	const maxAgeMs = fresh ? MAX_AGE_MS.fresh : MAX_AGE_MS.usual;
	return toCredential(await readCredentialData(context, 'shopWebhookApi', maxAgeMs));
}
