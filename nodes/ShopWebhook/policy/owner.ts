// Several n8ns can share a Postgres inbox, such as a copy for testing. Only an endpoint's owner changes it.
import type { EndpointRow } from '../model/rows';

/** One process of an n8n. */
export interface Process {
	code: string;
	/** A worker or a webhook process may be set up a little differently, and so have another code. */
	isMain: boolean;
	/** Of a main process: n8n's own address for webhooks, and when it has started. */
	address?: string;
	startedAt?: number;
}

export const workersOf = ({ workers }: Pick<EndpointRow, 'workers'>): string[] =>
	JSON.parse(workers ?? '[]') as string[];

export function isForeign(endpoint: Pick<EndpointRow, 'owner' | 'workers'>, me?: Process): boolean {
	if (endpoint.owner === null || me === undefined || endpoint.owner === me.code) return false;
	if (me.isMain || endpoint.workers === null) return true;
	// Until the owner has had one event run, its workers cannot be told from others.
	const workers = workersOf(endpoint);
	return workers.length > 0 && !workers.includes(me.code);
}

/** Those of another n8n only if there is no other. */
export function ownFirst(endpoints: EndpointRow[], me?: Process): EndpointRow[] {
	const own = endpoints.filter((endpoint) => !isForeign(endpoint, me));
	return own.length > 0 ? own : endpoints;
}
