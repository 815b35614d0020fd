// What the parts that run one step are given.
import type { ExecuteContext } from 'n8n-core';
import type { INodeType } from 'n8n-workflow';

import type { HoldReason } from '../../../model/testRun';
import type { StepCalls } from '../../../worker/attempt/calls';
import type { Step, StepStart } from '../../../worker/attempt/step';
import type { ExecuteToTheEnd } from './agents';

/** Where a followed execution comes from. */
export interface Origin {
	/** What the paths of its steps begin with. */
	prefix: string;
	/** For the trigger's workflow. */
	stale?: boolean;
	correction?: string;
	/** For a sub-workflow: the step that started it. */
	parent?: Step;
	lane?: StepStart['lane'];
	/** For a run in the editor. `whyHeld` gives nothing for a node that may book. */
	test?: { whyHeld(name: string): HoldReason | undefined };
	/** It has gone into a long Wait, and n8n will go on with it unfollowed. */
	onWait?(): Promise<void>;
}

/** Follows the sub-workflow whose first step has this context. Tells whether it may change something. */
export type FollowSubWorkflow = (
	first: ExecuteContext,
	origin: Origin,
) => { meansToChange: boolean };

export interface StepScope {
	step: Step;
	calls: StepCalls;
	/** n8n's own context, without our wrappers. */
	context: ExecuteContext;
	type: INodeType;
	execute: ExecuteToTheEnd;
	/** By item: what a person has entered in place of an answer. */
	given: Map<number | undefined, object[]>;
	/** The item that the node is working on, as far as its parameters tell. */
	currentItem(): number | undefined;
	/** How often an agent of this workflow has started a tool. */
	toolStarts(): number;
}
