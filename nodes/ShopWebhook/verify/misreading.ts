// A signature that is right, but written in another way than the credential says.
import { clip, quote } from '../basics/text';
import type { Credential } from './credential';
import { equalInConstantTime } from './request';

const ENCODINGS = [
	{ encoding: 'hex', label: 'Hex', length: 64 },
	{ encoding: 'base64', label: 'Base64', length: 44 },
] as const;
// A header can hold thousands.
const PARTS_LOOKED_AT = 5;

/** Names the settings under which one of `digests` would be found in the header's `value`. */
export function misreadingAdvice(
	value: string,
	digests: Buffer[],
	{ signatureEncoding, signaturePrefix }: Credential,
): string | undefined {
	for (const part of value.split(/[\s,;]+/, PARTS_LOOKED_AT)) {
		for (const { encoding, label, length } of ENCODINGS) {
			const written = encoding === 'hex' ? part.slice(-length).toLowerCase() : part.slice(-length);
			if (!digests.some((digest) => equalInConstantTime(written, digest.toString(encoding))))
				continue;
			const prefix = part.slice(0, -length);
			const changes = [
				encoding !== signatureEncoding && `set "Signature Encoding" to "${label}"`,
				prefix !== signaturePrefix &&
					(prefix
						? `set "Signature Prefix" to ${quote(clip(prefix))}`
						: 'empty "Signature Prefix"'),
			];
			return `The signature is right, but is written in another way. In the credential, ${changes.filter(Boolean).join(', and ')}.`;
		}
	}
	return undefined;
}
