import type { ConnectionState, Gap, ShopFault, ShopTrouble } from '../../model/connection';
import type { EndpointRow } from '../../model/rows';

/** Also what is left of a connection that has been switched off. */
export const storedState = ({ connection }: EndpointRow): ConnectionState | undefined =>
	connection === null ? undefined : (JSON.parse(connection) as ConnectionState);

/** Nothing while the trigger has no connection, or has not asked the shop yet. */
export const connectionOf = (endpoint: EndpointRow): ConnectionState | undefined =>
	endpoint.connects ? storedState(endpoint) : undefined;

export const gapsOf = ({ gaps }: Pick<EndpointRow, 'gaps'>): Gap[] =>
	JSON.parse(gaps ?? '[]') as Gap[];

const PASSING: ShopFault[] = [
	'unreachable',
	'down',
	'throttled',
	'notJson',
	'partial',
	'noCredential',
];

/** It often passes by itself, so it is told only if it lasts. */
export const isPassing = ({ fault }: ShopTrouble): boolean => PASSING.includes(fault);

/** Orders count from the publishing, also if the first round comes days later. */
export const freshState = (
	shop: string,
	{ boundAt }: Pick<EndpointRow, 'boundAt'>,
): ConnectionState => ({
	tried: { shop, at: boundAt },
	failures: 0,
	webhooks: [],
	toldUpTo: 0,
});
