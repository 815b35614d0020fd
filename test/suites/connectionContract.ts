import { copiesContract } from './copiesContract';
import { fetchingContract } from './fetchingContract';
import { gapsContract } from './gapsContract';
import { lifeContract } from './lifeContract';
import { lifeProperty } from './lifeProperty';
import { webhooksContract } from './webhooksContract';

export function connectionContract(current) {
	for (const contract of [
		fetchingContract,
		webhooksContract,
		gapsContract,
		lifeContract,
		lifeProperty,
		copiesContract,
	])
		contract(current);
}
