// The fields of the repairs for which a person types something.
import type { VNode } from 'preact';

import { groupBy } from '../../basics/maps';
import { clip } from '../../basics/text';
import type { EventRow } from '../../model/rows';
import type { About } from '../../policy/orders/bookings';
import { namesARecord } from '../../policy/steps/fieldsRead';
import type { CorrectionField } from '../corrections';
import type { EntryField } from '../entries';
import type { FormFault } from '../formFault';
import type { Visit } from '../visit';
import { nameOfPart } from './order';

interface FormProps {
	visit: Visit;
	event: EventRow;
	/** What was typed, if the form comes back with a fault. */
	typed?: URLSearchParams;
	fault?: FormFault;
}

/** `unit_price` reads "Unit price". */
function labelFor({ words }: Visit, name: string): string {
	const plain = clip(name)
		.replace(/([a-z])([A-Z])/g, '$1 $2')
		.replace(/[_.]+/g, ' ')
		.trim()
		.toLowerCase();
	return words.repair.fields.get(plain) ?? plain.replace(/^./, (first) => first.toUpperCase());
}

const isAtFault = (fault: FormFault | undefined, name: string): boolean =>
	fault !== undefined && 'field' in fault && fault.field === name;

function legendOf({ visit, event }: FormProps, { line, group }: CorrectionField): string {
	if (line) return nameOfPart({ visit, event }, line);
	return labelFor(visit, group) || visit.words.repair.general;
}

const nameOf = (visit: Visit, { steps, group }: CorrectionField): string =>
	labelFor(visit, steps.slice(group ? group.split('.').length : 0).join(' ') || steps.join(' '));

/** `fields` are those of a correction. */
export function describeFault(
	props: FormProps,
	fault: FormFault,
	fields: CorrectionField[],
): string {
	const { faults, nothingChanged } = props.visit.words.repair;
	const why = (): string => {
		if (!('field' in fault)) return faults[fault.kind];
		if (fault.kind === 'noId') return faults.noId(clip(fault.value));
		if (fault.kind === 'takenId') return faults.takenId(clip(fault.value), fault.order);
		const field = fields.find(({ name }) => name === fault.field);
		const place = field && faults.place(nameOf(props.visit, field), legendOf(props, field));
		return faults[fault.kind](place ?? fault.field);
	};
	return `${nothingChanged} ${why()}`;
}

const NUMERIC = { inputMode: 'decimal', pattern: '\\s*-?\\d+([.,]\\d+)?\\s*' } as const;

export function EntryFields({
	visit,
	fields,
	about,
	typed,
	fault,
}: FormProps & { fields: EntryField[]; about?: About }): VNode {
	const words = visit.words.repair;
	// Odoo answers with a list of one id.
	const ids = fields.filter(({ path }) => namesARecord(path) || path === '0');
	const labelOf = ({ path }: EntryField): string =>
		ids.length === 1 && ids[0].path === path
			? words.idOf[about?.kind ?? 'other']
			: words.nameInErp(labelFor(visit, path));
	return (
		<>
			{fields.length > 0 && <p>{words.needed}</p>}
			{fields.map((field) => {
				const { path, example, entered } = field;
				const name = `field.${path}`;
				return (
					<label>
						{labelOf(field)}
						<input
							name={name}
							value={typed?.get(name) ?? String(entered ?? '')}
							autocomplete="off"
							aria-invalid={isAtFault(fault, name) || undefined}
							{...(typeof example === 'number' && NUMERIC)}
						/>
						{typeof example !== 'object' && example !== undefined && (
							<small>{words.example(clip(String(example)))}</small>
						)}
					</label>
				);
			})}
			{fault?.kind === 'takenId' && about?.kind === 'other' && (
				<label class="tick">
					<input type="checkbox" name="shared" value="1" />
					{words.isShared}
				</label>
			)}
			<details open={Boolean(typed?.get('output'))}>
				<summary>{words.output}</summary>
				<textarea
					name="output"
					rows={4}
					aria-label={words.output}
					value={typed?.get('output') ?? ''}
				/>
			</details>
		</>
	);
}

function Group({ fields, ...props }: FormProps & { fields: CorrectionField[] }): VNode {
	const { visit, typed, fault } = props;
	const words = visit.words.repair;
	return (
		<fieldset>
			<legend>{legendOf(props, fields[0])}</legend>
			{fields.map((field) => (
				<label>
					{nameOf(visit, field)}
					<input
						name={field.name}
						value={typed?.get(field.name) ?? String(field.value ?? '')}
						autocomplete="off"
						aria-invalid={isAtFault(fault, field.name) || undefined}
						autofocus={isAtFault(fault, field.name)}
						{...(typeof field.value === 'number' && { inputMode: 'decimal' })}
					/>
					{field.isBooked && <small class="late">{words.tooLate}</small>}
				</label>
			))}
		</fieldset>
	);
}

export function CorrectionFields({
	fields,
	...props
}: FormProps & { fields: CorrectionField[] }): VNode {
	const groups = (some: CorrectionField[]): VNode[] =>
		[...groupBy(some, ({ group }) => group).values()].map((own) => (
			<Group {...props} fields={own} />
		));
	const suspects = fields.filter(({ isSuspect }) => isSuspect);
	const others = fields.filter(({ isSuspect }) => !isSuspect);
	if (suspects.length === 0) return <>{groups(fields)}</>;
	return (
		<>
			{groups(suspects)}
			<details open={others.some(({ name }) => isAtFault(props.fault, name))}>
				<summary>{props.visit.words.repair.otherValues}</summary>
				{groups(others)}
			</details>
		</>
	);
}
