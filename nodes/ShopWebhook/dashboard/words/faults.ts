// Codes such as ECONNABORTED say nothing to staff.
const NETWORK = {
	timeout: /^ECONNABORTED$|^[A-Z_]*TIME_?D?OUT[A-Z_]*$|^timeout$/,
	unreachable: /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)(UNREACH|DOWN)|EADDRNOTAVAIL)$/,
	broken: /^(ECONNRESET|EPIPE|UND_ERR_SOCKET|ERR_STREAM_PREMATURE_CLOSE)$/,
	insecure: /^[A-Z_]*(CERT|TLS|SSL|LEAF_SIGNATURE|EPROTO)[A-Z_]*$/,
};
type NetworkFault = keyof typeof NETWORK;

export const networkFaultOf = (code: string): NetworkFault | undefined =>
	(Object.keys(NETWORK) as NetworkFault[]).find((fault) => NETWORK[fault].test(code));

export const faultIn =
	(words: Record<NetworkFault | 'other', string> & { status(code: string): string }) =>
	(code: string): string =>
		/\d/.test(code) ? words.status(code) : words[networkFaultOf(code) ?? 'other'];
