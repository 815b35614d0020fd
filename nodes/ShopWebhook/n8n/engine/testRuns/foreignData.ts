// Data that is pinned on a later node can have any shape, so nothing tells whose order it is.
import type { ITaskData } from 'n8n-workflow';

import { isShopTrigger, namesReadBy } from '../workflow';
import type { EditorRun } from './hook';

const MARK = 'shopWebhookHeldBack';

export class ForeignData {
	constructor(private readonly run: EditorRun) {}

	/** Whether this node is pinned, or can get such data: by its wires, or by an expression. */
	reaches(name: string): boolean {
		const { workflow } = this.run;
		const sources = new Set([name]);
		for (const source of sources) {
			const node = workflow.getNode(source);
			if (!node || isShopTrigger(node)) continue;
			if (this.isIn(source)) return true;
			for (const other of workflow.getParentNodes(source, 'main', 1)) sources.add(other);
			for (const other of namesReadBy(node)) sources.add(other);
		}
		return false;
	}

	/** The editor hands this output to later partial runs, also once the trigger has another order. */
	mark(task: ITaskData): void {
		task.metadata = Object.assign({}, task.metadata, { [MARK]: true });
	}

	private isIn(name: string): boolean {
		const { runData, pinData } = this.run.runExecutionData.resultData;
		const isPinned = pinData?.[name] !== undefined && !this.run.workflow.nodes[name].disabled;
		return isPinned || (runData[name] ?? []).some(({ metadata = {} }) => MARK in metadata);
	}
}
