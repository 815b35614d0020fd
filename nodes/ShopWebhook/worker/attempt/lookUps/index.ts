// An attempt's look-ups: verifying one on an accepted call, and asking it about a call in doubt.
import type { Inbox } from '../../../inbox';
import type { Admission } from '../../../inbox/queue/admission';
import { needsVerification, verificationOf } from '../../../inbox/journal/lookUps';
import { lookUpWarning } from '../../../messages/lookUps';
import type { CallRecord } from '../../../model/call';
import {
	UNPROVEN,
	type LookUpMiss,
	type LookUpResult,
	type Verification,
	type VerifiedFields,
} from '../../../model/lookUp';
import type { Outcome } from '../../../model/outcome';
import type { StepRef } from '../../../model/step';
import { showsAbsence } from '../../../policy/calls/absence';
import { standInFor, verify, type Subject } from '../../../policy/calls/finds';
import { isFinished } from '../../../policy/calls/records';
import type { Json } from '../../../verify/body';
import type { AttemptHost } from '../host';
import type { LookUpRun } from './lookUpRun';
import type { Run } from '../run';
import { persistently } from '../journal/writer';

export interface LookUp extends StepRef {
	/** A hash of its branch, and of what later steps read of the answer. */
	branchHash: string;
	afterMs: number;
}

export interface AskedLookUp {
	lookUp: LookUp;
	call: CallRecord;
	lookUpRun: LookUpRun;
}

/** `real` is what later steps got of the accepted call, and `needed` what they read of it. */
export type CheckedLookUp = AskedLookUp & { real: Json; needed: string[] };

/** As much of this as a workflow's branches need. */
export interface LookUpHost {
	/** Once this is set, nothing runs but that look-up's branch. */
	asked?: AskedLookUp;
	wantsVerification(lookUp: LookUp): boolean;
	/** Whether this run is the one to try the look-up on an accepted call. */
	claimVerification(lookUp: LookUp): Promise<boolean>;
	noteChecked(check: CheckedLookUp): void;
}

/** The other finished calls of its step in this run. */
export const siblingsOf = ({ journal }: Run, call: CallRecord): CallRecord[] =>
	journal
		.allCalls()
		.filter((other) => other.stepId === call.stepId && other.position !== call.position)
		.filter(isFinished);

export function proofOf(
	{ lookUpRun, real, needed }: CheckedLookUp,
	subject: Subject,
): VerifiedFields | LookUpMiss | 'away' {
	const find = lookUpRun.result();
	return typeof find === 'string' ? find : verify(subject, find, real, needed);
}

const OTHERS_COMPARED = 500;
// In a rush of orders, another is likely to prove the look-up within moments.
const AWAIT_PROOF_MS = 20_000;
const ASK_AGAIN_MS = 5000;
const MAX_RESENDS = 3;

export class LookUps implements LookUpHost {
	asked?: AskedLookUp;
	private readonly checked: CheckedLookUp[] = [];
	private readonly considered = new Set<string>();

	constructor(
		private readonly host: AttemptHost,
		private readonly admission: Pick<Admission, 'event' | 'endpoint'>,
	) {}

	wantsVerification(lookUp: LookUp): boolean {
		if (this.considered.has(lookUp.id)) return false;
		const trial = this.newVerification(lookUp);
		const isWanted = needsVerification(
			verificationOf(this.admission.endpoint, lookUp.id, trial.version),
			trial,
		);
		if (!isWanted) this.considered.add(lookUp.id);
		return isWanted;
	}

	async claimVerification(lookUp: LookUp): Promise<boolean> {
		const { endpoint } = this.admission;
		const verification = this.newVerification(lookUp);
		this.considered.add(lookUp.id);
		return await this.ifThere(
			async (inbox) => await inbox.journal.claimVerification(endpoint.id, lookUp.id, verification),
		);
	}

	noteChecked(check: CheckedLookUp): void {
		this.checked.push(check);
	}

	/** Adds to a doubt what its look-up has made of it. */
	async conclude(run: Run, outcome: Outcome): Promise<Outcome> {
		for (const check of this.checked)
			await this.ifThere(async (inbox) => await this.judgeVerification(inbox, run, check));
		const { asked } = this;
		if (!asked || outcome.kind !== 'failed') return outcome;
		const lookUp = await persistently(
			this.host,
			async (inbox) => await this.answer(inbox, run, asked),
		).catch((): LookUpResult => ({ is: 'open' }));
		return { ...outcome, lookUp };
	}

	private newVerification({ branchHash }: LookUp): Verification {
		return {
			version: branchHash,
			triedIn: this.admission.endpoint.version,
			at: this.host.now(),
		};
	}

	/** A verification must not hold up its order. If the inbox is away, a later order makes it. */
	private async ifThere(work: (inbox: Inbox) => Promise<boolean>): Promise<boolean> {
		return await this.host
			.open()
			.then(work)
			.catch(() => false);
	}

	private async subjectOf(inbox: Inbox, run: Run, call: CallRecord): Promise<Subject> {
		const { event } = this.admission;
		const others = await inbox.journal.callsOfOthers(event, call.stepId, OTHERS_COMPARED);
		return { call, others: [...siblingsOf(run, call), ...others], orderNumber: event.orderNumber };
	}

	private async judgeVerification(inbox: Inbox, run: Run, check: CheckedLookUp): Promise<boolean> {
		const { lookUp, call, needed } = check;
		const { id } = this.admission.endpoint;
		const proof = proofOf(check, await this.subjectOf(inbox, run, call));
		if (proof === 'away') return false;
		const verification = this.newVerification(lookUp);
		const missed = typeof proof === 'string';
		await inbox.journal.writeVerification(
			id,
			lookUp.id,
			missed ? { ...verification, missed } : { ...verification, proof },
		);
		if (!missed) {
			for (const waiting of await inbox.journal.eventsAwaitingProof(id, call.stepId))
				await inbox.queue.askLookUpAgain(waiting, verification.at);
			return true;
		}
		const facts = { lookUp, stepName: call.stepName, needed, version: verification.version };
		return await inbox.health.raiseWarning(id, lookUpWarning(proof, facts), verification.at);
	}

	private async answer(inbox: Inbox, run: Run, asked: AskedLookUp): Promise<LookUpResult> {
		const { lookUp, call, lookUpRun } = asked;
		const { journal, options } = run;
		const { version, at: now } = this.newVerification(lookUp);
		const verification = verificationOf(
			await inbox.endpoints.endpoint(this.admission.endpoint.id),
			lookUp.id,
			version,
		);
		if (verification?.proof?.target !== call.request.target) {
			const askedAt = call.askedAt ?? now;
			const isOver = now - askedAt >= Math.min(AWAIT_PROOF_MS, lookUp.afterMs);
			if (verification?.missed || verification?.proof || isOver) return UNPROVEN;
			journal.amendCall(call.position, { askedAt });
			return { is: 'open', askAt: now + ASK_AGAIN_MS };
		}

		const find = lookUpRun.result();
		if (find === 'away') return { is: 'open' };
		const subject = await this.subjectOf(inbox, run, call);
		if (find === 'none') {
			if (!showsAbsence(subject, lookUpRun.search, verification.proof))
				return { is: 'unclear', why: 'partialList' };
			if (call.absentSince === undefined)
				await inbox.journal.writeVerification(this.admission.endpoint.id, lookUp.id, {
					...verification,
					isQuestioned: true,
				});
			return this.afterNoFind(run, asked, now);
		}
		const result = typeof find === 'string' ? find : standInFor(subject, find, verification.proof);
		if (typeof result === 'string') return { is: 'unclear', why: result };
		const answer = options.secrets.hide({ given: [result.standIn] });
		journal.amendCall(call.position, {
			state: 'accepted',
			failure: undefined,
			found: true,
			answer,
			answerWithTokens: undefined,
		});
		run.progressed = true;
		return { is: 'found' };
	}

	/** The other side may still be at work on the call, so one empty answer is not enough. */
	private afterNoFind({ journal }: Run, { call, lookUp }: AskedLookUp, now: number): LookUpResult {
		const { resends = 0 } = call;
		// The clock may have been set back.
		const absentSince = call.absentSince && Math.min(call.absentSince, now);
		const askAt = (absentSince ?? now) + lookUp.afterMs;
		if (absentSince === undefined || now < askAt) {
			journal.amendCall(call.position, { absentSince: absentSince ?? now });
			return { is: 'open', askAt };
		}
		if (resends >= MAX_RESENDS) return { is: 'unclear', why: 'keepsFailing' };
		journal.amendCall(call.position, {
			state: 'unsent',
			answer: undefined,
			answerWithTokens: undefined,
			failure: undefined,
			resends: resends + 1,
		});
		return { is: 'absent' };
	}
}
