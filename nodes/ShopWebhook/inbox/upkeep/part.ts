import { MINUTE_MS } from '../../basics/time';
import * as endpoints from '../endpoints';
import { noteClockStep } from '../endpoints/gaps';
import type { Transactions } from '../transactions';
import { learnStep } from './learning';
import { removeStep } from './removal';
import { hasErased, pruneStep } from './retention';

/** Work on the inbox itself. */
export const upkeepPart = ({ writing, reading }: Transactions) => ({
	id: reading(endpoints.readInboxId),
	learnStep: writing(learnStep, { unsynced: true }),
	pruneStep: writing(pruneStep),
	hasErased: reading(hasErased),
	removeStep: writing(removeStep),
	noteClockStep: writing(noteClockStep, { ms: MINUTE_MS }),
});
