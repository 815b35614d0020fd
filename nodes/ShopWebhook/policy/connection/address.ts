import { BlockList, isIP } from 'node:net';

import type { Connection } from '../../senders/api';

const PRIVATE = new BlockList();
for (const range of [
	'0.0.0.0/8',
	'10.0.0.0/8',
	'100.64.0.0/10',
	'127.0.0.0/8',
	'169.254.0.0/16',
	'172.16.0.0/12',
	'192.168.0.0/16',
	'::/127',
	'fc00::/7',
	'fe80::/10',
]) {
	const [network, bits] = range.split('/');
	PRIVATE.addSubnet(network, Number(bits), network.includes(':') ? 'ipv6' : 'ipv4');
}

export const isLoopback = ({ hostname }: URL): boolean =>
	/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** Judged by its name alone. */
export function isPrivate({ hostname }: URL): boolean {
	const host = hostname.replace(/^\[|\]$/g, '');
	const family = isIP(host);
	if (family) return PRIVATE.check(host, family === 6 ? 'ipv6' : 'ipv4');
	return !host.includes('.') || /\.(localhost|local|internal|lan|home\.arpa)$/.test(host);
}

/** `perhaps`: the shop is in a private network too, and may have been told to allow the address. */
export function canDeliver(
	connection: Connection,
	address: string,
	shopUrl: string,
): 'yes' | 'perhaps' | 'no' {
	const url = new URL(address);
	if (!isPrivate(url) && connection.deliversTo(url)) return 'yes';
	return isPrivate(new URL(shopUrl)) ? 'perhaps' : 'no';
}
