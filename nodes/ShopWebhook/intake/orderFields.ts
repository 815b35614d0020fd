const ISO_TIME =
	/^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.(\d{1,9}))? ?(Z|[+-]\d\d:?\d\d)?)?$/;

/** Digits of a fixed width, which any database sorts like the number or time they stand for. */
export function sortable(value: string | undefined): string | undefined {
	const pad = (whole: string, fraction = ''): string =>
		whole.padStart(40, '0') + fraction.padEnd(9, '0').slice(0, 9);

	const number = /^(\d{1,40})(?:\.(\d+))?$/.exec(value ?? '');
	if (number) return pad(number[1], number[2]);

	const time = ISO_TIME.exec(value ?? '');
	if (!time) return undefined;
	// Without a zone it is read as UTC, which has no jumps in spring and autumn.
	const [, day, clock = '00:00', fraction, zone = 'Z'] = time;
	const seconds = Date.parse(`${day}T${clock}${zone}`) / 1000;
	return seconds >= 0 ? pad(String(seconds), fraction) : undefined;
}
