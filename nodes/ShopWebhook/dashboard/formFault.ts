/** Why a form comes back with nothing changed. `field` is the name of its input. */
export type FormFault =
	| { kind: 'outputMissing' | 'noneTicked' | 'answerGone' }
	| { kind: 'needsNumber' | 'needsFlag' | 'notPositive' | 'negative'; field: string }
	| { kind: 'noId'; field: string; value: string }
	| { kind: 'takenId'; field: string; value: string; order: string | null };
