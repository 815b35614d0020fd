import type { ConnectionState, Gap } from '../../model/connection';
import type { EndpointRow } from '../../model/rows';

/** Nothing while the trigger has no connection, or has not asked the shop yet. */
export const connectionOf = ({ connects, connection }: EndpointRow): ConnectionState | undefined =>
	connects && connection !== null ? (JSON.parse(connection) as ConnectionState) : undefined;

export const gapsOf = ({ gaps }: Pick<EndpointRow, 'gaps'>): Gap[] =>
	JSON.parse(gaps ?? '[]') as Gap[];
