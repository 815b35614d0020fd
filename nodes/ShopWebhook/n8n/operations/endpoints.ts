import { setTimeout as sleep } from 'node:timers/promises';

import { counted, quote } from '../../basics/text';
import { describeQuestion } from '../../messages/copies';
import { foreignProblem } from '../../messages/warnings';
import type { Answer } from '../../model/copies';
import type { EndpointRow } from '../../model/rows';
import { openQuestion, questionsOf } from '../../policy/copies';
import { isDispatcherAlive } from '../../policy/health';
import { isForeign, ownFirst, type Process } from '../../policy/owner';
import { shiftsOf } from '../../policy/wiring';
import { asked, thisProcess } from '../identity';
import { gapViews, healthView, NO_ENDPOINT, noEndpointView } from './healthView';
import { caller, fail, read, readCollection, type Invocation, type Operation } from './invocation';

const LOOK = { tries: 20, everyMs: 200 };

const me = ({ context }: Invocation): Process => thisProcess(context);

/** The named endpoint, or all of the credential's.  */
async function chosen(invocation: Invocation): Promise<EndpointRow[]> {
	const { credentialId, endpoint: path } = readCollection(invocation, 'options');
	const all = (await invocation.inbox.endpoints.endpointsOf(credentialId)).filter(
		(endpoint) => path === undefined || endpoint.path === path,
	);
	return ownFirst(all, me(invocation));
}

export async function chosenOwn(invocation: Invocation): Promise<EndpointRow[]> {
	const endpoints = await chosen(invocation);
	if (endpoints.length === 0) fail(invocation, NO_ENDPOINT);
	if (isForeign(endpoints[0], me(invocation)))
		fail(invocation, foreignProblem(me(invocation).code));
	return endpoints;
}

export function onlyOne(invocation: Invocation, endpoints: EndpointRow[]): EndpointRow {
	if (endpoints.length === 0) fail(invocation, NO_ENDPOINT);
	if (endpoints.length === 1) return endpoints[0];
	const paths = endpoints.map(({ path }) => quote(path)).join(', ');
	return fail(
		invocation,
		`This credential has several endpoints: ${paths}. Name one under Options.`,
	);
}

/** Has the trigger look at its workflow again. Before saying that nobody would be told, waits for it. */
async function withFreshLook(invocation: Invocation, endpoint: EndpointRow): Promise<EndpointRow> {
	if (!isDispatcherAlive(endpoint, Date.now()) || isForeign(endpoint, me(invocation)))
		return endpoint;
	// Still asked from last time: this trigger cannot look.
	if (endpoint.lookWanted) return endpoint;
	await invocation.inbox.endpoints.askForLook(endpoint.id);
	let fresh = { ...endpoint, lookWanted: 1 };
	for (let tries = 0; fresh.lookWanted && !endpoint.errorWorkflow && tries < LOOK.tries; tries++) {
		await sleep(LOOK.everyMs);
		fresh = await invocation.inbox.endpoints.endpoint(endpoint.id);
	}
	return fresh;
}

const setPaused =
	(paused: boolean): Operation =>
	async (invocation) => {
		const endpoints = await chosenOwn(invocation);
		const held = endpoints.find((endpoint) => !paused && endpoint.paused && endpoint.pauseOption);
		if (held)
			fail(
				invocation,
				`The endpoint ${quote(held.path)} is paused by its trigger's option "Pause Processing". Switch that off, and publish.`,
			);
		for (const { id } of endpoints)
			await invocation.inbox.endpoints.setPaused(id, paused, caller(invocation), Date.now());
		return endpoints.map(({ path }) => ({ endpoint: path, paused }));
	};

/** Of a credential's endpoints, mostly just one has that question. */
async function answer(invocation: Invocation, given: Answer): ReturnType<Operation> {
	const shop = String(read(invocation, 'shop') ?? '').trim();
	const endpoints = await chosenOwn(invocation);
	const asking = endpoints.filter((endpoint) => openQuestion(endpoint, given, shop));
	if (asking.length === 0) {
		const open = endpoints.flatMap(questionsOf).map(describeQuestion).join(' ');
		fail(
			invocation,
			open
				? `That answers none of the open questions, or several. For a shop, fill in "Shop". ${open}`
				: 'No question about a copy or a move is open here.',
		);
	}
	const answered = given === 'handOver' ? asking : [onlyOne(invocation, asking)];
	for (const { id } of answered) await invocation.inbox.endpoints.answer(id, given, shop);
	return answered.map(({ path }) => ({ endpoint: path, answer: given }));
}

export const ENDPOINT_OPERATIONS: Record<string, Operation> = {
	async 'endpoint:getHealth'(invocation) {
		const { inbox } = invocation;
		const endpoints = await Promise.all(
			(await chosen(invocation)).map(async (one) => await withFreshLook(invocation, one)),
		);
		const reader = { ...asked(invocation.context), timeZone: invocation.context.getTimezone() };
		const views = [];
		for (const endpoint of endpoints) {
			const now = Date.now();
			views.push(
				healthView(await inbox.health.statistics(endpoint, now), inbox.location, reader, now),
			);
		}
		return views.length > 0 ? views : [noEndpointView(inbox.location)];
	},

	'endpoint:pause': setPaused(true),
	'endpoint:unpause': setPaused(false),

	async 'endpoint:acknowledgeGap'(invocation) {
		const endpoints = await chosenOwn(invocation);
		for (const { id } of endpoints) {
			await invocation.inbox.connection.acknowledgeGaps(id, Date.now());
			await invocation.inbox.health.acknowledgeLostInbox(id);
		}
		return endpoints.map((endpoint) => ({
			endpoint: endpoint.path,
			acknowledged: gapViews(endpoint),
		}));
	},

	async 'endpoint:confirmWiring'(invocation) {
		const endpoint = onlyOne(invocation, await chosenOwn(invocation));
		await invocation.inbox.endpoints.confirmWiring(endpoint.id);
		return [
			{
				endpoint: endpoint.path,
				confirmed: shiftsOf(endpoint).map(({ node, to }) => ({ node, event: to })),
			},
		];
	},

	'endpoint:answer': async (invocation) =>
		await answer(invocation, String(read(invocation, 'answer')) as Answer),

	async 'endpoint:handOver'(invocation) {
		const owner = String(read(invocation, 'owner')).trim().toLowerCase();
		if (owner === '') return await answer(invocation, 'handOver');
		if (invocation.inbox.location.kind !== 'postgres')
			fail(
				invocation,
				'With the built-in inbox, leave the code empty, and run this in the new n8n.',
			);
		if (!/^[\da-f]{12}$/.test(owner))
			fail(
				invocation,
				'The code has twelve letters and digits. Take it from the warning of the new n8n.',
			);
		const endpoint = onlyOne(invocation, await chosen(invocation));
		if (endpoint.owner !== owner) await invocation.inbox.endpoints.handOver(endpoint.id, owner);
		return [{ endpoint: endpoint.path, owner }];
	},

	async 'endpoint:remove'(invocation) {
		const { inbox } = invocation;
		const endpoint = onlyOne(invocation, await chosenOwn(invocation));
		const name = `The endpoint ${quote(endpoint.path)}`;
		if (isDispatcherAlive(endpoint, Date.now()))
			fail(invocation, `${name} is in use. Unpublish or delete its workflow first.`);
		const open = await inbox.health.countEvents(endpoint.id, [
			'pending',
			'running',
			'waiting',
			'failed',
		]);
		if (open > 0 && read(invocation, 'dropOpenEvents', false) !== true) {
			fail(
				invocation,
				`${name} has ${counted(open, 'open event')}. Publish a workflow with this path and credential to run them, or switch on "Drop Open Events".`,
			);
		}
		while (await inbox.upkeep.removeStep(endpoint.id));
		await inbox.scrub();
		return [{ endpoint: endpoint.path, removed: true, droppedEvents: open }];
	},
};
