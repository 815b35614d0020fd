/** The tests run on this n8n unless they are given another. */
export const NEWEST_TESTED_N8N = '2.41.1';

/** A pre-release counts as its release, and what is no version as not newer. */
export function isNewerThanTested(version: string, tested = NEWEST_TESTED_N8N): boolean {
	const [given, known] = [version, tested].map(
		(text) => /^(\d+)\.(\d+)\.(\d+)/.exec(text)?.slice(1).map(Number) ?? [],
	);
	const first = given.findIndex((number, index) => number !== known[index]);
	return first >= 0 && given[first] > known[first];
}
