// What a look-up has made of a doubt, and what is wrong with one that is not believed.
import { quote } from '../basics/text';
import { DAY_MS } from '../basics/time';
import type { LookUpResult, LookUpMiss } from '../model/lookUp';
import type { StepRef } from '../model/step';
import type { Warning } from '../model/warning';

export const LOOK_UP_ADVICE =
	'A Shop Webhook Look-Up behind this step would answer such questions by itself.';

export const ONLY_READS =
	'A look-up only reads, and this call would change something. If it only searches, name its node under "Steps Safe to Repeat".';

const MISSES: Record<LookUpMiss, string> = {
	none: 'found nothing',
	several: 'found several records',
	refused: 'was refused, or ended in an error',
	changes: 'holds a call that would change something, which was not made',
	readsAnswer: "reads the step's own answer, which a call in doubt has never got",
	unrelated:
		"found a record that does not show itself to be this call's, by a value such as the order's number",
	incomplete: 'found a record that lacks what later steps read of the answer',
	partialList:
		"found nothing, but it did not ask for the one record by values that only this call has, such as the order's number and the line's",
	unproven:
		'is not believed, because it has not yet found what an accepted call booked. Once it has, this event goes on by itself',
	keepsFailing: 'found nothing, but the call has failed each time that it was sent again',
};

export function describeLookUp(result: LookUpResult): string {
	switch (result.is) {
		case 'found':
			return 'Its look-up has found that the call took effect, so the event goes on by itself.';
		case 'absent':
			return 'Its look-up has twice found nothing, so the call is sent again.';
		case 'resend':
			return 'The call is sent again under the same idempotency key, by which the other system knows if it has it already.';
		case 'open':
			return 'Its look-up will be asked again whether the call took effect.';
		case 'unclear':
			return `Its look-up ${MISSES[result.why]}.`;
	}
}

interface Tried {
	lookUp: StepRef;
	stepName: string;
	needed: string[];
}

const describeMiss = (miss: LookUpMiss, needed: string[]): string =>
	`${MISSES[miss]}${miss === 'incomplete' ? ` (${needed.map(quote).join(', ')})` : ''}`;

export function lookUpWarning(
	miss: LookUpMiss,
	{ lookUp, stepName, needed, version }: Tried & { version: string },
): Warning {
	return {
		kind: `lookUp ${lookUp.id} ${version}`,
		message: `The look-up ${quote(lookUp.name)} was tried on a call that the step ${quote(stepName)} had just booked, and ${describeMiss(miss, needed)}. It is not believed, so that step's calls in doubt are left to a person. What to do: Run the workflow in the editor, see that the look-up's branch ends with the one record that was booked, and publish.`,
		quietMs: DAY_MS,
	};
}

export function describeTestedLookUp({
	lookUp,
	stepName,
	needed,
	miss,
}: Tried & { miss?: LookUpMiss }): string {
	const [name, step] = [quote(lookUp.name), quote(stepName)];
	return miss
		? `The look-up ${name} searched for what ${step} has booked, and ${describeMiss(miss, needed)}. Let its branch end with that one record, or a person will be asked whenever an answer is lost.`
		: `The look-up ${name} has found what ${step} has booked.`;
}

export const describeEmptyLookUp = (name: string): string =>
	`Nothing is wired behind the look-up ${quote(name)}. Wire a search for the booked record to it, or a person will be asked whenever an answer is lost.`;

export const describeBooksBehind = (steps: string[]): string =>
	`A look-up's branch only searches, so ${steps.map(quote).join(', ')} would never book. Wire it to the step before the Look-Up. If it only searches, name it under "Steps Safe to Repeat".`;

export const booksBehindWarning = (steps: string[], version: string): Warning => ({
	kind: `booksBehind ${version}`,
	message: `The workflow's events wait, and none is lost. ${describeBooksBehind(steps)} Then publish.`,
	quietMs: DAY_MS,
});
