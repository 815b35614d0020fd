import { furtherCases, mainCases } from '../suites/resuming';
import { SAVES_NOTHING, withSite } from '../support/suite';

let site;
withSite((created) => (site = created));

mainCases(() => site, 'saved');
describe('in a workflow that saves no executions', () =>
	mainCases(() => site, 'unsaved', SAVES_NOTHING));
furtherCases(() => site);
