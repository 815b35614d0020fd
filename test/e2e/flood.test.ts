import { statSync } from 'node:fs';

import { WARNING, withSite } from '../support/suite';
import { inParallel, range, until } from '../../harness/wait';

let site;
withSite((created) => (site = created));

test('10,000 forgeries leave the inbox small and cause one warning, and genuine deliveries get in', async () => {
	const shop = await site.endpoint('flood');
	const statuses = await inParallel(range(10_050), 10, async (n) => {
		const target = n % 201 === 200 ? {} : { secret: 'forged' };
		return (await shop.send(`k${n}`.padEnd(2000, '-'), undefined, {}, target)).status;
	});
	expect(statuses.filter((status) => status === 401)).toHaveLength(10_000);
	expect(await shop.drained()).toMatchObject({ done: 50 });
	await until(() => shop.alerts(WARNING).length > 0);
	expect(shop.alerts()).toHaveLength(1);
	expect(await shop.executions()).toHaveLength(51);
	expect((await shop.deliveries({ outcome: 'refused' })).length).toBeLessThanOrEqual(1000);
	expect(statSync(site.n8n.inboxFile).size).toBeLessThan(2 * 2 ** 20);
});
