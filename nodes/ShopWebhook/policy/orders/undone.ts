// The shop can take back what has run here, and has no event for that. So a person has to hear of it.
import type { Ledger } from '../../model/ledger';
import { senderOf } from '../../senders';
import { happeningOf, holderOf, isCalledOff, kindOf, withUnheard } from './ledger';
import type { Scene } from './placement';

/** Only a version with a later time is proof, since one from before a change can come in the same second. */
export function withUndone({ event, before }: Scene, given: Ledger): Ledger {
	const {
		order: { version, changedAt = 0 },
		receivedAt,
		rules,
	} = event;
	if (!version || changedAt <= (before.changedAt ?? Infinity)) return given;
	const isRevived = holderOf(before, 'cancelled') !== undefined && !isCalledOff(given);
	const ledger = isRevived ? withUnheard(given, 'revived', receivedAt) : given;

	// Where a refund has its own delivery, a version may not have it yet.
	if (!senderOf(rules.sender).orders.life?.refund?.isOurs) return ledger;
	const shown = new Set(version.shows.map(happeningOf));
	const refundsDeleted = Object.keys(before.happened).filter(
		(one) => kindOf(one) === 'refund' && holderOf(before, one) !== undefined && !shown.has(one),
	).length;
	if (refundsDeleted <= (ledger.course.refundsDeleted ?? 0)) return ledger;
	const course = { ...ledger.course, refundsDeleted };
	return withUnheard({ ...ledger, course }, 'refundDeleted', receivedAt);
}
