// A note on a node in n8n's editor. n8n shows it as HTML, and all that goes into it is text.

export interface Note {
	text: string;
	isWarning?: boolean;
	parts?: Array<{ heading: string; lines: string[] }>;
}

const escaped = (text: string): string =>
	text.replace(/[<>&]/g, (char) => `&#${char.charCodeAt(0)};`);

export const asHtml = ({ text, parts = [] }: Note): string =>
	[
		escaped(text),
		...parts.flatMap(({ heading, lines }) => [`<b>${escaped(heading)}</b>`, ...lines.map(escaped)]),
	].join('<br>');
