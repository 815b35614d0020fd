import type { Inbox } from '../inbox';
import type { EndpointRef } from '../inbox/endpoints';
import type { Settings } from '../policy/settings';
import type { Credential } from '../verify/credential';
import type { Transport } from './client';

/** What the connection needs of n8n. */
export interface ConnectionHost {
	ref: EndpointRef;
	settings: Settings;
	/** Where the shop is to deliver. */
	address: string;
	/** The code of this n8n. */
	me: string;
	transport: Transport;
	open(): Promise<Inbox>;
	/** Nothing if it cannot be read just now. */
	credential(fresh?: boolean): Promise<Credential | undefined>;
	connectionCredential(): Promise<Record<string, unknown> | undefined>;
	/** Has the inbox learn the wires as they are published now. */
	lookAtWires(): Promise<void>;
	isClosed(): boolean;
}
