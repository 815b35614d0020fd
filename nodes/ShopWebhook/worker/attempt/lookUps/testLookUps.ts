// A test run tries each look-up as production does after a publishing, and keeps nothing of it.
import type { LookUpMiss } from '../../../model/lookUp';
import type { StepRef } from '../../../model/step';
import type { Run } from '../run';
import { proofOf, siblingsOf, type CheckedLookUp, type LookUp, type LookUpHost } from '.';

export interface LookUpVerdict {
	lookUp: StepRef;
	stepName: string;
	needed: string[];
	/** Nothing if it has found what the step booked. */
	miss?: LookUpMiss;
}

export class TestLookUps implements LookUpHost {
	private readonly checked = new Map<string, CheckedLookUp>();

	constructor(private readonly orderNumber: string | null) {}

	wantsVerification = ({ id }: LookUp): boolean => !this.checked.has(id);

	claimVerification = async (): Promise<boolean> => true;

	noteChecked(check: CheckedLookUp): void {
		this.checked.set(check.lookUp.id, check);
	}

	verdicts(run: Run): LookUpVerdict[] {
		return [...this.checked.values()].map((check) => {
			const { lookUp, call, needed } = check;
			const subject = { call, others: siblingsOf(run, call), orderNumber: this.orderNumber };
			const proof = proofOf(check, subject);
			const miss = proof === 'away' ? 'refused' : typeof proof === 'string' ? proof : undefined;
			return { lookUp, stepName: call.stepName, needed, miss };
		});
	}
}
