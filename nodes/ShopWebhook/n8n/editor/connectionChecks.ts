// The editor's expressions see no credential, so it takes a test run to compare the trigger's two.
import { describeOtherShop, WITHOUT_TLS } from '../../messages/senderWarnings';
import { PLAIN_HTTP } from '../../policy/settings';
import { parameter, type Context } from '../context';
import { MAX_AGE_MS, readCredential, readCredentialData } from '../credentials';
import { CONNECTION_CREDENTIAL } from '../shopConnection';

/** Nothing without a connection. n8n itself names a credential that is missing. */
async function readConnection(context: Context): Promise<Record<string, unknown> | undefined> {
	if (!parameter(context, 'connect', false)) return undefined;
	return await readCredentialData(context, CONNECTION_CREDENTIAL, MAX_AGE_MS.fresh).catch(
		() => undefined,
	);
}

export async function connectionProblem(context: Context): Promise<string | undefined> {
	const connection = await readConnection(context);
	if (!connection) return undefined;
	const [{ scheme }, shop] = [await readCredential(context, true), String(connection.shop)];
	return scheme === shop ? undefined : describeOtherShop(scheme, shop);
}

export async function connectionWarning(context: Context): Promise<string | undefined> {
	const connection = await readConnection(context);
	return PLAIN_HTTP.test(String(connection?.url)) ? WITHOUT_TLS : undefined;
}
