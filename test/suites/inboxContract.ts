import { attemptsContract } from './attemptsContract';
import { clockContract } from './clockContract';
import { leasingContract } from './leasingContract';
import { openingContract } from './openingContract';
import { ordersContract } from './ordersContract';
import { packingContract } from './packingContract';
import { repairingContract } from './repairingContract';
import { searchingContract } from './searchingContract';
import { storingContract } from './storingContract';
import { driver } from '../support/inbox';

/** What both databases must do alike. */
export function inboxContract(open) {
	let inbox;
	beforeEach(async () => {
		inbox = driver(await open());
		await inbox.bind();
	});

	afterEach(() => inbox.expectTalliesRight());

	attemptsContract(() => inbox);
	clockContract(() => inbox);
	leasingContract(() => inbox);
	openingContract(() => inbox);
	ordersContract(() => inbox);
	packingContract(() => inbox);
	repairingContract(() => inbox);
	searchingContract(() => inbox);
	storingContract(() => inbox);
}
