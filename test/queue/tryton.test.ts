import { bookThroughFaults } from '../../harness/trytonFaults';
import { withSite } from '../support/suite';

let site;
withSite((created) => (site = created));

test('a real Tryton books no order twice through kills and a 502 after a commit', async () => {
	const faults = { killN8n: 1, killTryton: 1, badGateway: 1 };
	const { done, leftToPerson, wrong } = await bookThroughFaults(site, { orders: 30, faults });
	expect(wrong).toEqual({
		salesTwice: [],
		linesTwice: [],
		doneButIncomplete: [],
		notAnnounced: [],
		lost: [],
	});
	// The 502 leaves one order in doubt, and each kill up to the ten that were running.
	expect(leftToPerson).toBeGreaterThanOrEqual(1);
	expect(done).toBeGreaterThanOrEqual(5);
});
