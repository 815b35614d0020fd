// Whether a change that follows a refusal has dealt with it, as "it exists already, so update it" does.
import type { CallRecord } from '../../model/call';

export interface Sent extends Pick<CallRecord, 'host' | 'stepName'> {
	/** The request's target. */
	target: string;
}

const REPORT =
	/(?<![a-z])(\w*logs?|logg(ing|ed)|errors?\w*|fail\w*|notes?|alerts?|notif\w*|messages?|comments?|tickets?|e?mail|chat|incidents?|issues?|tasks?|report\w*|audit|activit\w*|fehler\w*|protokoll\w*)(?![a-z])/i;

export const sentIn = ({ host, stepName, request }: CallRecord): Sent => ({
	host,
	stepName,
	target: request.target,
});

/** It only tells somebody. Hosts are left out, since any may be called "mail" or "chat". */
export const isReport = ({ target, stepName, host = '' }: Sent): boolean =>
	REPORT.test(`${target.replace(host, '')} ${stepName}`.replace(/catalog|blog/gi, ''));

export function dealsWith(later: Sent, refused: Sent, code: string | undefined): boolean {
	if (later.host === undefined || later.host !== refused.host) return false;
	if (later.target === refused.target) return true;
	// Such a refusal says nothing of the record, so only the same call can make up for it.
	const isAboutLogin = ['401', '403', 'login'].includes(code ?? '');
	return !isAboutLogin && (!isReport(later) || isReport(refused));
}
