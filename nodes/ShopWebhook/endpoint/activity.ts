import { EventEmitter } from 'node:events';

/** Lets a dispatcher in the same process react before its next poll. */
export const activity = new EventEmitter<{
	/** A delivery to any endpoint has been answered. */
	answered: [];
	/** This workflow has a new pending event. */
	due: [workflowId: string];
}>().setMaxListeners(0);
