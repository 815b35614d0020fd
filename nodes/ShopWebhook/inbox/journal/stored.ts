// The journal as it lies in the tables `steps` and `calls`. Released versions have written these
// names, so they stay whatever the model calls them.
import { gunzipSync, gzipSync } from 'node:zlib';

import type { CallIdentity, CallRecord, ReadRecord, Slot } from '../../model/call';
import { ALL_ITEMS, type StepRecord } from '../../model/step';

export type StepRow = {
	position: number;
	place: string;
	/** The JSON of a `StoredStep`, which holds hashes and no data. */
	lineage: string;
	output: Uint8Array | null;
	sideEffects: Uint8Array | null;
};

export type CallRow = Pick<CallRecord, 'position' | 'state' | 'stepId' | 'stepName'> & {
	kind: 'changing' | 'read';
	/** The JSON of a `StoredCall`. Empty if that lies in a pack. */
	detail: Uint8Array;
	answerWithTokens: Uint8Array | null;
};

type StoredStep = Pick<
	StepRecord,
	'from' | 'uses' | 'itemCount' | 'links' | 'calls' | 'refused' | 'reads' | 'wait'
> & {
	print: string;
	basis: string;
	digests?: string[];
	/** In place of `links`, in format 4. */
	counts?: number[];
};

interface StoredIdentity extends Pick<CallIdentity, 'request' | 'stepId'> {
	fingerprint: string;
	place: string;
	/** From 0 for a request, -1 for the whole step, and from -2 downwards for the rest of a sub-workflow. */
	nth: number;
	basis: string;
}

export type StoredCall = StoredIdentity &
	Omit<
		CallRecord,
		keyof CallIdentity | keyof CallRow | 'change' | 'aliases' | 'reportsRefusals'
	> & {
		change?: StoredIdentity | 'gone';
		aliases?: StoredIdentity[];
		after?: Array<{ position: number }>;
	};

const COMPRESSED_FROM = 16_384;
// No JSON begins with it.
const FIRST_OF_GZIP = 0x1f;
const decoder = new TextDecoder();

const toBytes = (json: string): Uint8Array =>
	json.length < COMPRESSED_FROM ? Buffer.from(json) : gzipSync(json, { level: 1 });
const toText = (bytes: Uint8Array): string =>
	decoder.decode(bytes[0] === FIRST_OF_GZIP ? gunzipSync(bytes) : bytes);
const toCell = (json: string | undefined): Uint8Array | null =>
	json === undefined ? null : toBytes(json);
const fromCell = (bytes: Uint8Array | null): string | undefined =>
	bytes ? toText(bytes) : undefined;

export function toStepRow(step: StepRecord): StepRow {
	const {
		position,
		stepPath,
		parametersHash,
		inputHash,
		outputHashes,
		output,
		sideEffects,
		...rest
	} = step;
	const stored: StoredStep = {
		...rest,
		print: parametersHash,
		basis: inputHash,
		digests: outputHashes,
	};
	return {
		position,
		place: stepPath,
		lineage: JSON.stringify(stored),
		output: toCell(output),
		sideEffects: toCell(sideEffects),
	};
}

export function fromStepRow({
	position,
	place,
	lineage,
	output,
	sideEffects,
}: StepRow): StepRecord {
	const { print, basis, digests, counts, ...rest } = JSON.parse(lineage) as StoredStep;
	return {
		links: counts?.map((count) => Array<number>(count).fill(ALL_ITEMS)),
		...rest,
		position,
		stepPath: place,
		parametersHash: print,
		inputHash: basis,
		outputHashes: digests,
		output: fromCell(output),
		sideEffects: fromCell(sideEffects),
	};
}

const nthOf = (slot: Slot): number =>
	slot.kind === 'wholeStep' ? -1 : slot.kind === 'request' ? slot.nth : -2 - slot.nth;

function slotOf(nth: number): Slot {
	if (nth === -1) return { kind: 'wholeStep' };
	return nth >= 0 ? { kind: 'request', nth } : { kind: 'restOfSubWorkflow', nth: -2 - nth };
}

function toStored<Call extends CallIdentity>({
	requestHash,
	stepPath,
	slot,
	inputHash,
	...rest
}: Call): StoredIdentity {
	return { ...rest, fingerprint: requestHash, place: stepPath, nth: nthOf(slot), basis: inputHash };
}

function fromStored({ fingerprint, place, nth, basis, ...rest }: StoredIdentity): CallIdentity {
	return {
		...rest,
		requestHash: fingerprint,
		stepPath: place,
		slot: slotOf(nth),
		inputHash: basis,
	};
}

/** All that has no column of its own. */
export function toStoredCall(call: CallRecord): StoredCall {
	const { position, state, stepName, answerWithTokens, change, aliases, reportsRefusals, ...rest } =
		call;
	return {
		...toStored(rest),
		change: typeof change === 'object' ? toStored(change) : change,
		aliases: aliases?.map(toStored),
		after: reportsRefusals?.map((refused) => ({ position: refused })),
	};
}

export function toCallRow(call: CallRecord, kind: CallRow['kind'] = 'changing'): CallRow {
	const { position, state, stepId, stepName, answerWithTokens } = call;
	const detail = toBytes(JSON.stringify(toStoredCall(call)));
	return {
		position,
		kind,
		state,
		stepId,
		stepName,
		detail,
		answerWithTokens: toCell(answerWithTokens),
	};
}

export const toReadRow = (read: ReadRecord): CallRow =>
	toCallRow({ ...read, state: 'accepted' }, 'read');

export function fromCallRow(
	{ position, state, stepId, stepName, detail, answerWithTokens }: CallRow,
	stored = JSON.parse(toText(detail)) as StoredCall,
): CallRecord {
	const { change, aliases, after, ...rest } = stored;
	return {
		...fromStored({ ...rest, stepId }),
		position,
		state,
		stepName,
		answerWithTokens: fromCell(answerWithTokens),
		change: typeof change === 'object' ? fromStored(change) : change,
		aliases: aliases?.map(fromStored),
		reportsRefusals: after?.map((refused) => refused.position),
	};
}
