// The reads inside a step that also changes something. They decide which changing calls it makes,
// so they are recorded with those.
import type { CallIdentity, CallRecord } from '../../model/call';
import { callsInOrder, HTTP_REQUEST, meansToChange } from '../../policy/steps';
import type { Reply } from './departure';
import type { Step } from './step';

export interface Read {
	recalled?: Reply;
	end(reply: Reply): void;
}

export class StepReads {
	/** One of them was made anew, and got another answer than last time. */
	haveChanged = false;
	private readonly earlier: CallRecord[];
	private readonly answers: string[] = [];
	private readonly unrecorded: Array<Omit<CallRecord, 'position'> & { position?: number }> = [];
	private readonly matters: boolean;
	private nth = 0;

	constructor(
		private readonly step: Step,
		private readonly keepsAnswers: boolean,
	) {
		const { run, start } = step;
		this.earlier = run.journal.earlierCalls.readsAt(start.place);
		this.matters =
			start.node.type !== HTTP_REQUEST &&
			!start.nature.safe &&
			meansToChange(start.node, start.nature);
	}

	/** Nothing where no changing call can follow in this step. */
	begin(identify: (nth: number) => CallIdentity): Read | undefined {
		if (!this.matters) return undefined;
		const { secrets, rereads } = this.step.run.options;
		const identity = identify(this.nth++);
		const earlier = this.take(identity);
		const end = ({ failure, answer }: Reply): void => {
			if (!answer || (failure && failure.verdict !== 'refused')) return;
			// Headers hold the time of day, and would make every answer a new one.
			const json = secrets.hide({ ...answer, headers: { ...answer.headers, date: undefined } });
			this.haveChanged ||= earlier !== undefined && earlier.answer !== json;
			this.answers.push(json);
			const state = failure ? 'refused' : 'accepted';
			const record = {
				...identity,
				kind: 'read',
				state,
				stepName: this.step.ref.name,
				failure,
				answer: json,
			} as const;
			this.unrecorded.push({ ...record, position: earlier?.position });
		};
		if (!earlier?.answer || (rereads && !this.keepsAnswers) || !secrets.canReveal(earlier.answer))
			return { end };
		this.answers.push(earlier.answer);
		return {
			recalled: {
				failure: earlier.failure,
				answer: secrets.reveal(earlier.answer),
				recalled: true,
			},
			end,
		};
	}

	/** A changing call is about to follow them. */
	putOnRecord(): void {
		const { journal } = this.step.run;
		for (const { position, ...read } of this.unrecorded.splice(0))
			journal.putCall({ ...read, position: position ?? journal.newPosition() });
	}

	mention = (text: string): boolean => this.answers.some((answer) => answer.includes(text));

	private take({ fingerprint, nth, basis, request }: CallIdentity): CallRecord | undefined {
		const { earlier } = this;
		let at = earlier.findIndex((read) => read.fingerprint === fingerprint);
		if (at < 0 && callsInOrder(this.step.start.node) && !this.haveChanged)
			at = earlier.findIndex(
				(read) =>
					read.nth === nth && read.basis === basis && read.request.target === request.target,
			);
		return at < 0 ? undefined : earlier.splice(at, 1)[0];
	}
}
