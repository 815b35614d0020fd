import { setTimeout as sleep } from 'node:timers/promises';

import { counted, quote } from '../../basics/text';
import type { EndpointRow } from '../../model/rows';
import { isDispatcherAlive, isForeign, ownFirst } from '../../policy/health';
import { foreignProblem } from '../../messages/warnings';
import { shiftsOf } from '../../policy/wiring';
import { asked } from '../identity';
import { caller, fail, read, readCollection, type Call, type Operation } from './call';
import { healthView, NO_ENDPOINT, noEndpointView } from './healthView';

const LOOK = { tries: 20, everyMs: 200 };

const me = ({ context }: Call): string | undefined => asked(context).me;

/** The named endpoint, or all of the credential's.  */
async function chosen(call: Call): Promise<EndpointRow[]> {
	const { credentialId, endpoint: path } = readCollection(call, 'options');
	const all = (await call.inbox.endpointsOf(credentialId)).filter(
		(endpoint) => path === undefined || endpoint.path === path,
	);
	return ownFirst(all, me(call));
}

async function chosenOwn(call: Call): Promise<EndpointRow[]> {
	const endpoints = await chosen(call);
	if (endpoints.length === 0) fail(call, NO_ENDPOINT);
	if (isForeign(endpoints[0], me(call))) fail(call, foreignProblem(me(call) ?? ''));
	return endpoints;
}

function onlyOne(call: Call, endpoints: EndpointRow[]): EndpointRow {
	if (endpoints.length === 0) fail(call, NO_ENDPOINT);
	if (endpoints.length === 1) return endpoints[0];
	const paths = endpoints.map(({ path }) => quote(path)).join(', ');
	return fail(call, `This credential has several endpoints: ${paths}. Name one under Options.`);
}

/** Has the trigger look at its workflow again. Before saying that nobody would be told, waits for it. */
async function withFreshLook(call: Call, endpoint: EndpointRow): Promise<EndpointRow> {
	if (!isDispatcherAlive(endpoint, Date.now()) || isForeign(endpoint, me(call))) return endpoint;
	// Still asked from last time: this trigger cannot look.
	if (endpoint.lookWanted) return endpoint;
	await call.inbox.askForLook(endpoint.id);
	let fresh = { ...endpoint, lookWanted: 1 };
	for (let tries = 0; fresh.lookWanted && !endpoint.errorWorkflow && tries < LOOK.tries; tries++) {
		await sleep(LOOK.everyMs);
		fresh = await call.inbox.endpoint(endpoint.id);
	}
	return fresh;
}

const setPaused =
	(paused: boolean): Operation =>
	async (call) => {
		const endpoints = await chosenOwn(call);
		for (const { id } of endpoints)
			await call.inbox.setPaused(id, paused, caller(call), Date.now());
		return endpoints.map(({ path }) => ({ endpoint: path, paused }));
	};

export const ENDPOINT_OPERATIONS: Record<string, Operation> = {
	async 'endpoint:getHealth'(call) {
		const { inbox } = call;
		const endpoints = await Promise.all(
			(await chosen(call)).map(async (one) => await withFreshLook(call, one)),
		);
		const reader = { ...asked(call.context), timeZone: call.context.getTimezone() };
		const views = [];
		for (const endpoint of endpoints) {
			const now = Date.now();
			views.push(healthView(await inbox.statistics(endpoint, now), inbox.place, reader, now));
		}
		return views.length > 0 ? views : [noEndpointView(inbox.place)];
	},

	'endpoint:pause': setPaused(true),
	'endpoint:unpause': setPaused(false),

	async 'endpoint:confirmWiring'(call) {
		const endpoint = onlyOne(call, await chosenOwn(call));
		await call.inbox.confirmWiring(endpoint.id);
		return [
			{
				endpoint: endpoint.path,
				confirmed: shiftsOf(endpoint).map(({ node, to }) => ({ node, event: to })),
			},
		];
	},

	async 'endpoint:handOver'(call) {
		const owner = String(read(call, 'owner')).trim().toLowerCase();
		if (call.inbox.place.kind !== 'postgres')
			fail(call, "The built-in inbox moves with n8n's folder, and needs no hand-over.");
		if (!/^[\da-f]{12}$/.test(owner))
			fail(
				call,
				'The code has twelve letters and digits. Take it from the warning of the new n8n.',
			);
		const endpoint = onlyOne(call, await chosen(call));
		if (endpoint.owner !== owner) await call.inbox.handOver(endpoint.id, owner);
		return [{ endpoint: endpoint.path, owner }];
	},

	async 'endpoint:remove'(call) {
		const { inbox } = call;
		const endpoint = onlyOne(call, await chosen(call));
		const name = `The endpoint ${quote(endpoint.path)}`;
		if (isDispatcherAlive(endpoint, Date.now()))
			fail(call, `${name} is in use. Unpublish or delete its workflow first.`);
		const open = await inbox.countEvents(endpoint.id, ['pending', 'running', 'waiting', 'failed']);
		if (open > 0 && read(call, 'dropOpenEvents', false) !== true) {
			fail(
				call,
				`${name} has ${counted(open, 'open event')}. Publish a workflow with this path and credential to run them, or switch on "Drop Open Events".`,
			);
		}
		while (await inbox.removeStep(endpoint.id));
		await inbox.scrub();
		return [{ endpoint: endpoint.path, removed: true, droppedEvents: open }];
	},
};
