/** Senders escape as they like: to a person, `M\u00fcller` is Müller. */
function unescapedHas(written: string, text: string): boolean {
	return written
		.replace(/\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g, (escape) => JSON.parse(`"${escape}"`) as string)
		.toLowerCase()
		.includes(text.toLowerCase());
}

export const mentions = (body: Uint8Array, text: string): boolean =>
	unescapedHas(new TextDecoder().decode(body), text);

/**
 * A body is unreadable because it is not UTF-8 JSON, yet an erasure must find the person in it.
 * So the text is also looked for as it would stand in another encoding, or in a form.
 */
export function unreadableMentions(body: Uint8Array, text: string): boolean {
	const spellings = [text, new URLSearchParams({ q: text }).toString().slice('q='.length)];
	return ['utf-8', 'windows-1252', 'utf-16le', 'utf-16be'].some((encoding) => {
		const written = new TextDecoder(encoding).decode(body);
		return spellings.some((spelling) => unescapedHas(written, spelling));
	});
}
