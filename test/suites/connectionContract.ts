import { fetchingContract } from './fetchingContract';
import { gapsContract } from './gapsContract';
import { webhooksContract } from './webhooksContract';

export function connectionContract(current) {
	for (const contract of [fetchingContract, webhooksContract, gapsContract]) contract(current);
}
