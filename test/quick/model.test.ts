import { sqliteInboxes } from '../support/inbox';
import { modelTest } from '../suites/model';

modelTest(sqliteInboxes(), [1, 2, 3, 4711], 15);
