import type { ITaskData, NodeExecutionHint } from 'n8n-workflow';

import { asHtml, type Note } from '../../messages/notes';

export const toHint = (note: Note): NodeExecutionHint => ({
	message: asHtml(note),
	type: note.isWarning ? 'warning' : 'info',
	location: 'outputPane',
});

/** Unlike a context's own hints, this one also stays on a step that has failed. */
export function addHint(task: ITaskData, note: Note): void {
	(task.hints ??= []).push(toHint(note));
}
