import type { Inbox } from '../../inbox';
import type { EndpointRef } from '../../inbox/endpoints';
import type { Announcements } from '../../inbox/queue/warnings';
import { eventAnnouncement } from '../../messages/announcements';
import { executionUrl, warningAnnouncement } from '../../messages/warnings';

export interface AnnouncerHost {
	ref: EndpointRef;
	baseUrl: string;
	open(): Promise<Inbox>;
	announce(messages: string[]): Promise<void>;
	now(): number;
}

const CONFIRM_AFTER_MS = 15_000;

/**
 * n8n gives no receipt for an announcement, so each is confirmed once the error workflow has had
 * time to run. A crash before that repeats it rather than losing it.
 */
export class Announcer {
	private readonly unconfirmed = new Map<Announcements, number>();

	constructor(private readonly host: AnnouncerHost) {}

	/** False if nothing was due. */
	async announceDue(
		endpointId: number,
		{ path, workflowId }: Pick<EndpointRef, 'path' | 'workflowId'> = this.host.ref,
	): Promise<boolean> {
		const { host } = this;
		await this.confirm(host.now() - CONFIRM_AFTER_MS);
		const inbox = await host.open();
		const taken = await inbox.takeAnnouncements(endpointId, host.now());
		const messages: string[] = [];
		for (const event of taken.events) {
			const { id, credentialId, executionId } = event;
			messages.push(
				eventAnnouncement({
					event,
					path,
					body: await inbox.body(id),
					dashboardUrl: await inbox.dashboardUrl(credentialId, host.ref.owner),
					executionUrl:
						executionId === null ? undefined : executionUrl(host.baseUrl, workflowId, executionId),
				}),
			);
		}
		messages.push(...taken.warnings.map(({ message }) => warningAnnouncement(message, path)));
		if (messages.length === 0) return false;
		await host.announce(messages);
		this.unconfirmed.set(taken, host.now());
		return true;
	}

	async confirm(sentBy = Infinity): Promise<void> {
		for (const [taken, sentAt] of this.unconfirmed) {
			if (sentAt > sentBy) continue;
			await (await this.host.open()).confirmAnnouncements(taken);
			this.unconfirmed.delete(taken);
		}
	}
}
