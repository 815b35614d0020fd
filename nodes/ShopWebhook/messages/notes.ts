// A note on a node in n8n's editor. n8n shows it as HTML, and all that goes into it is text.

export interface Note {
	text: string;
	isWarning?: boolean;
	/** Each is a heading, what stands under it, and what shows once it is unfolded. */
	parts?: Array<{ heading: string; lines: string[]; folded: string[] }>;
}

const escaped = (text: string): string =>
	text.replace(/[<>&]/g, (char) => `&#${char.charCodeAt(0)};`);

const lines = (texts: string[]): string => texts.map(escaped).join('<br>');

export function asHtml({ text, parts = [] }: Note): string {
	const sections = parts.map(({ heading, lines: shown, folded }, at) => {
		const request = `<details${at === 0 ? ' open' : ''}><summary>The request</summary>${lines(folded)}</details>`;
		return `<br><b>${escaped(heading)}</b><br>${lines(shown)}${folded.length > 0 ? request : ''}`;
	});
	return escaped(text) + sections.join('');
}
