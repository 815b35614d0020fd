// What a person enters in place of an answer that never came: only what later steps read of it.
import { clip } from '../basics/text';
import type { Story } from '../inbox/queries/lookup';
import type { CallRecord } from '../model/call';
import { answerContent, idPathIn, valueInAnswer, wasEntered } from '../policy/calls/answers';
import { leavesOf } from '../policy/corrections';
import { ALL_FIELDS, ITS_ID, namesARecord } from '../policy/steps/fieldsRead';
import { fieldsReadOf, toOutput } from '../policy/repairs';
import { valueAt, type Json } from '../verify/body';
import type { FormFault } from './formFault';
import type { Visit } from './visit';

export interface EntryField {
	path: string;
	/** What an earlier order was answered there. */
	example?: Json;
	/** What was entered before. */
	entered?: Json;
}

const EXAMPLES_LOOKED_AT = 20;

export async function entryFields(
	visit: Visit,
	{ event, calls }: Story,
	call: CallRecord,
): Promise<EntryField[]> {
	const { inbox } = visit;
	const read = fieldsReadOf(await inbox.endpoints.endpoint(event.endpointId), call.stepId);
	const others = await inbox.journal.callsOfOthers(event, call.stepId, EXAMPLES_LOOKED_AT);
	const answered = [...others, ...calls].find(
		(other) => other.stepId === call.stepId && other.state === 'accepted' && !wasEntered(other),
	);
	const answer = answered ? answerContent(answered) : null;

	const named = read.flatMap((path) => {
		if (path === ITS_ID) return idPathIn(answer) || 'id';
		return path === ALL_FIELDS ? idPathIn(answer) || [] : path;
	});
	// Tryton answers with a list of one id.
	const paths = named.map((path) =>
		Array.isArray(valueInAnswer(answer, path)) ? `${path}.0` : path,
	);
	const fields = [...new Set(paths)]
		.filter((path) => !paths.some((other) => other.startsWith(`${path}.`)))
		.map((path) => ({
			path,
			example: valueInAnswer(answer, path),
			entered: wasEntered(call) ? valueAt(answerContent(call), path) : undefined,
		}));
	// What a real answer does not have, no later step can need.
	const real = fields.filter(({ example }) => example !== undefined);
	return real.length > 0 ? real : fields;
}

/** Of the example's type. Nothing if the text is not of that type. */
export function typedLike(example: Json | undefined, text: string): Json | undefined {
	if (typeof example === 'string') return text;
	if (typeof example === 'boolean') return { true: true, false: false }[text.toLowerCase()];
	if (typeof example === 'number')
		return /^-?\d{1,15}([.,]\d+)?$/.test(text) ? Number(text.replace(',', '.')) : undefined;
	return /^[1-9]\d{0,14}$/.test(text) ? Number(text) : text;
}

/** Nothing unless the form has every field with its type, or JSON in their place. */
export function outputIn(form: URLSearchParams, fields: EntryField[]): string | undefined {
	const json = form.get('output')?.trim() ?? '';
	if (json || fields.length === 0) return toOutput(json);
	type Parent = Record<string, Json>;
	const holding = (step: string): Json =>
		/^\d{1,2}$/.test(step) ? [] : (Object.create(null) as Parent);
	const output = holding('') as Parent;
	for (const { path, example } of fields) {
		const text = form.get(`field.${path}`)?.trim();
		const value = text ? typedLike(example, text) : undefined;
		if (value === undefined) return undefined;
		const steps = path.split('.');
		const parent = steps
			.slice(0, -1)
			.reduce((at, step, depth) => (at[step] ??= holding(steps[depth + 1])) as Parent, output);
		parent[steps[steps.length - 1]] = value;
	}
	return JSON.stringify(output);
}

const isImpossibleId = (text: string): boolean => /^(0+|-\d+|-?\d+[.,]\d+)$/.test(text);

/** Why what was entered cannot be this call's id. The rest of the order would be booked under it. */
export async function idFault(
	{ inbox }: Visit,
	{ event }: Story,
	call: CallRecord,
	output: string,
	{ mayBeShared }: { mayBeShared: boolean },
): Promise<FormFault | undefined> {
	const [entered = null] = output ? [JSON.parse(output) as Json].flat() : [];
	const idPath = idPathIn(entered);
	for (const { steps, value } of leavesOf(entered)) {
		const [path, id] = [steps.join('.'), String(value)];
		const field = `field.${path}`;
		if ((path === idPath || namesARecord(path)) && isImpossibleId(id))
			return { kind: 'noId', field, value: id };
		const holder =
			path === idPath &&
			!mayBeShared &&
			(await inbox.books.otherHolderOf(event, clip(call.stepName), id));
		if (holder) return { kind: 'takenId', field, value: id, order: holder.orderNumber };
	}
	return undefined;
}
