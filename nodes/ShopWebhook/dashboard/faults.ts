// Why a call failed, in the visitor's language. Only the other side's own words stay as they are.
import { describeAnswer } from '../messages/explain';
import type { Failure } from '../model/call';
import { networkFaultOf } from './words/faults';
import type { Visit } from './visit';

export function answerInWords({ words }: Visit, failure: Pick<Failure, 'code' | 'words'>): string {
	// What comes with such a code is the network library's, in English.
	const hasOwnWords = failure.words && !networkFaultOf(failure.code);
	return hasOwnWords ? describeAnswer(failure) : words.fault(failure.code);
}
