import { bookThroughFaults } from '../../harness/trytonFaults';
import { QUICK_OFFERS, withSite } from '../support/suite';

let site;
withSite((created) => (site = created), { clocks: QUICK_OFFERS });

test.each([false, true])(
	'a real Tryton books no order twice through kills and a 502 after a commit (look-ups: %s)',
	async (lookUps) => {
		const faults = { killN8n: 1, killTryton: 1, badGateway: 1 };
		const { done, leftToPerson, wrong } = await bookThroughFaults(site, {
			orders: 30,
			faults,
			lookUps,
		});
		expect(wrong).toEqual({
			salesTwice: [],
			linesTwice: [],
			doneButIncomplete: [],
			notAnnounced: [],
			lost: [],
		});
		// Without look-ups, the 502 leaves one order in doubt, and each kill up to the ten that were running.
		expect(leftToPerson === 0).toBe(lookUps);
		expect(done).toBeGreaterThanOrEqual(5);
	},
);
