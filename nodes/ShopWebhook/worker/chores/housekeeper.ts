import { isQueueMode } from '../../basics/environment';
import { MINUTE_MS } from '../../basics/time';
import type { Inbox } from '../../inbox';
import type { Publication } from '../../inbox/endpoints/publication';
import { hasClockStepped } from '../../inbox/upkeep/clockSteps';
import type { Retention } from '../../inbox/upkeep/retention';
import { onlyPaymentsWarning } from '../../messages/orders';
import { mismatchWarning } from '../../messages/senderWarnings';
import * as warnings from '../../messages/warnings';
import type { EndpointRow, EventStatus } from '../../model/rows';
import type { Warning } from '../../model/warning';
import { hasOnlyPayments, OVERDUE_MS } from '../../policy/health';
import { orderRules } from '../../policy/orders/mention';
import { announcedTwiceBy } from '../../policy/orders/twiceWired';
import { intakeOf, toSettings, type Settings } from '../../policy/settings';
import { Announcer, type AnnouncerHost } from './announcer';
import { reseal, type SealingHost } from './sealing';
import { noteSnapshot, type WorkflowSnapshot } from './snapshot';

export interface HousekeeperHost extends AnnouncerHost, SealingHost {
	settings: Settings;
	/** The trigger has a connection to the shop. */
	connects?: boolean;
	/** n8n's own address for webhooks. */
	ownAddress?: string;
	/** Why nothing may be dispatched, if that is so. */
	problem?: string;
	/** The inbox that this trigger used before. Kept outside it, which is how its loss is noticed. */
	inboxId?: string;
	/** The published workflow as it is now, if it can be seen. */
	look(): Promise<WorkflowSnapshot | undefined>;
}

const LOOK_EVERY_MS = 10_000;
// Longer than a restart takes.
const DESERTED_MS = 10 * MINUTE_MS;

type Occasion = 'unpublished' | 'deserted';

const strandedKind = (occasion: Occasion, { boundAt }: EndpointRow): string =>
	`${occasion} ${boundAt}`;

/** Everything that a published trigger does besides starting executions. */
export class Housekeeper {
	inboxId?: string;
	private readonly boundAt: number;
	private readonly announcer: Announcer;
	private endpointId?: number;
	private lookedAt = -Infinity;
	private canLook = true;
	private scrubbedAt = 0;

	constructor(private readonly host: HousekeeperHost) {
		this.boundAt = host.now();
		this.inboxId = host.inboxId;
		this.announcer = new Announcer(host);
	}

	/** Takes the endpoint, and checks it for trouble. False while it belongs to another n8n. */
	async bind(): Promise<boolean> {
		const { host } = this;
		const inbox = await host.open();
		// Binding would do this too, but has no time for a large backlog.
		for (const endpoint of await inbox.endpoints.ownedEndpoints(host.ref))
			if (hasClockStepped(endpoint, host.now()))
				await inbox.upkeep.noteClockStep(endpoint.id, host.now());
		const binding = await inbox.endpoints.bind(host.ref, this.publication(), host.now());
		if (binding.kind === 'foreign') return false;
		const { endpoint, twins } = binding;
		if (this.endpointId === undefined) {
			await inbox.queue.shortenOffers(endpoint.id, host.now());
			await inbox.health.withdrawWarnings(endpoint.id, [
				strandedKind('unpublished', endpoint),
				strandedKind('deserted', endpoint),
			]);
		}
		const isNew = endpoint.owner === null;
		this.endpointId = endpoint.id;

		const [known, inboxId] = [this.inboxId, await inbox.upkeep.id()];
		const vanished = known && known !== inboxId;
		const found = [
			vanished && warnings.vanishedWarning(known, inbox.location.location),
			...(isNew ? twins : []).map(({ path }) => warnings.twinWarning(path, host.ref.owner ?? '')),
			...(await this.lateness(inbox, endpoint)),
			host.settings.opensWhen === 'paid' &&
				hasOnlyPayments(await inbox.health.statistics(endpoint, host.now()), host.now()) &&
				onlyPaymentsWarning,
		];
		for (const warning of found)
			if (warning) await inbox.health.raiseWarning(endpoint.id, warning, host.now());
		await inbox.endpoints.announceQuestions(endpoint.id, host.now());
		await inbox.orders.announceUnheard(endpoint.id, host.now());
		this.inboxId = inboxId;
		return true;
	}

	/** Whether Sender and Outputs agree. A later edit of the credential shows in the deliveries. */
	async checkSender(): Promise<void> {
		const { host, endpointId } = this;
		const sender = (await host.credential())?.scheme;
		if (endpointId === undefined || sender === undefined) return;
		const inbox = await host.open();
		await inbox.endpoints.noteSender(endpointId, sender);
		const warning = mismatchWarning(sender, host.settings);
		if (warning) await inbox.health.raiseWarning(endpointId, warning, host.now());
	}

	/** False if no receiver is in use. */
	async reseal(): Promise<boolean> {
		return this.endpointId !== undefined && (await reseal(this.host, this.endpointId));
	}

	async noteWorkflow(seen: WorkflowSnapshot): Promise<void> {
		const { host } = this;
		const inbox = await host.open();
		for (const endpoint of await inbox.endpoints.ownedEndpoints(host.ref))
			await noteSnapshot(inbox, endpoint, seen, host.settings, host.now());
	}

	/** Sends what is due, and looks at the workflow if a person or an event waits for an edit. */
	async attend(): Promise<void> {
		const { host } = this;
		const inbox = await host.open();
		const lookIsDue = Math.abs(host.now() - this.lookedAt) >= LOOK_EVERY_MS;
		let look = false;
		for (const { id, lookWanted, sender } of await inbox.endpoints.ownedEndpoints(host.ref)) {
			await this.announcer.announceDue(id);
			// A new wire does not restart the trigger, and here one could book every payment twice.
			const isAtRisk = this.canLook && announcedTwiceBy(sender ?? '', host.settings) !== undefined;
			look ||=
				lookWanted > 0
					? lookIsDue || this.canLook
					: lookIsDue && (isAtRisk || (await inbox.health.hasTroubles(id)));
		}
		if (look || lookIsDue) this.lookedAt = host.now();
		if (!look) return;
		const seen = await host.look();
		this.canLook = seen !== undefined;
		if (seen) await this.noteWorkflow(seen);
	}

	async unbind(): Promise<void> {
		const { host, endpointId, boundAt } = this;
		if (endpointId !== undefined)
			await (await host.open()).endpoints.unbind(endpointId, boundAt, host.now());
	}

	/**
	 * After `unbind`: if no trigger has taken over, nobody else may be left to say what becomes of
	 * the events. True while some may yet fail, or an alert has not been delivered.
	 */
	async attendUnpublished(): Promise<boolean> {
		const inbox = await this.host.open();
		let unfinished = 0;
		for (const endpoint of await inbox.endpoints.ownedEndpoints(this.host.ref)) {
			if (endpoint.boundAt !== this.boundAt) continue;
			await inbox.endpoints.retireIfReplaced(endpoint.id);
			unfinished += await inbox.health.countEvents(endpoint.id, ['running', 'waiting']);
			await this.warnOfStranded(inbox, endpoint, 'unpublished');
			while (await this.announcer.announceDue(endpoint.id));
			if (await inbox.health.hasAnnouncements(endpoint.id)) unfinished++;
		}
		return unfinished > 0;
	}

	/** Reads the orders out of stored events, where the options have changed. True if there are more. */
	async learnOrders(): Promise<boolean> {
		const { host } = this;
		const inbox = await host.open();
		for (const { id, sender } of await inbox.endpoints.ownedEndpoints(host.ref)) {
			const naming = sender !== null && orderRules(intakeOf(host.settings), sender);
			if (naming && (await inbox.upkeep.learnStep(id, naming, host.now()))) return true;
		}
		return false;
	}

	/** Clears out, also for endpoints whose workflow is gone. True if there is more to do. */
	async prune(): Promise<boolean> {
		const { host } = this;
		const inbox = await host.open();
		for (const { id } of await inbox.endpoints.ownedEndpoints(host.ref))
			if (await inbox.upkeep.pruneStep(id, host.settings, host.now())) return true;
		const now = host.now();
		if (await inbox.upkeep.hasErased(this.scrubbedAt)) await inbox.scrub();
		this.scrubbedAt = now;
		if (now - this.boundAt < DESERTED_MS) return false;

		for (const endpoint of await inbox.endpoints.desertedEndpoints(host.now() - DESERTED_MS)) {
			if (endpoint.owner !== null && endpoint.owner !== host.ref.owner) continue;
			const retention = JSON.parse(endpoint.retention ?? 'null') as Retention | null;
			if (await inbox.upkeep.pruneStep(endpoint.id, retention ?? toSettings({}, {}), host.now()))
				return true;
			if (endpoint.problem || endpoint.owner !== (host.ref.owner ?? null)) continue;
			await this.warnOfStranded(inbox, endpoint, 'deserted');
			await this.announcer.announceDue(endpoint.id, endpoint);
		}
		return false;
	}

	/** The trigger's own last word is lost if its workflow is deleted at once, hence two occasions. */
	private async warnOfStranded(
		inbox: Inbox,
		endpoint: EndpointRow,
		occasion: Occasion,
	): Promise<void> {
		// So long after its trigger has gone, an event that counts as running has died with its n8n.
		const stuck: EventStatus[] = occasion === 'deserted' ? ['running'] : [];
		const open = await inbox.health.countEvents(endpoint.id, ['pending', 'waiting', ...stuck]);
		const received = endpoint.sealed !== null;
		const warning = {
			...warnings.strandedWarning(open, received),
			kind: strandedKind(occasion, endpoint),
		};
		// With a receiver, more will come, and the shop will notice nothing.
		const matters = open > 0 || (received && occasion === 'unpublished');
		const isRaised =
			matters && (await inbox.health.raiseWarning(endpoint.id, warning, this.host.now()));
		if (isRaised && occasion === 'deserted')
			await inbox.health.withdrawWarnings(endpoint.id, [strandedKind('unpublished', endpoint)]);
	}

	private async lateness(
		inbox: Inbox,
		{ id, paused, sealed }: EndpointRow,
	): Promise<Array<Warning | false>> {
		const now = this.host.now();
		const pendingMs = now - ((await inbox.health.oldestPendingAt(id)) ?? now);
		const runningMs = now - ((await inbox.health.oldestRunningAt(id)) ?? now);
		const receiverSeenAt = sealed === null ? null : await inbox.receivers.receiverSeenAt();
		const isPaused = paused > 0 || this.host.settings.paused;
		return [
			pendingMs > OVERDUE_MS && warnings.overdueWarning(pendingMs, isPaused),
			runningMs > OVERDUE_MS && warnings.longRunWarning(runningMs),
			// Both may have been away, and the receiver gets a moment to come back too.
			receiverSeenAt !== null &&
				now - Math.max(receiverSeenAt, this.boundAt) > 2 * MINUTE_MS &&
				warnings.silentReceiverWarning,
		];
	}

	private publication(): Publication {
		const { settings, ownAddress, problem = null } = this.host;
		const { routing, outputs, testDispatches, keepBodiesDays, keepKeysDays } = settings;
		return {
			routing: JSON.stringify({ routing, outputs, testDispatches }),
			intake: JSON.stringify(intakeOf(settings)),
			retention: JSON.stringify({ keepBodiesDays, keepKeysDays }),
			connects: this.host.connects ?? false,
			home: ownAddress ? { address: ownAddress, publicUrl: settings.publicUrl } : undefined,
			hasWorkers: isQueueMode(),
			paused: settings.paused,
			rateGroup: settings.rateGroup,
			callsPerSecond: settings.callsPerSecond || null,
			problem,
			boundAt: this.boundAt,
		};
	}
}
