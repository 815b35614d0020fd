import { VERDICT_NAMES } from '../intake/verdict';
import type { Statistics } from '../model/statistics';
import { problemsOf, type Asked } from '../policy/health';
import { statisticsOf, type Visit } from './visit';

type Sample = [labels: Record<string, string>, value: number];

interface Metric {
	help: string;
	of(statistics: Statistics, now: number, asked: Asked): Sample[];
}

const METRICS: Record<string, Metric> = {
	events: {
		help: 'Events in the inbox, by status.',
		of: ({ counts }) => Object.entries(counts).map(([status, count]) => [{ status }, count]),
	},
	oldest_pending_age_seconds: {
		help: 'How long the oldest pending event has waited.',
		of: ({ oldestPendingAt }, now) => [[{}, Math.max(0, now - (oldestPendingAt ?? now)) / 1000]],
	},
	answers_total: {
		help: 'Deliveries, by verdict.',
		of: ({ totals }) =>
			VERDICT_NAMES.map((verdict) => [{ verdict }, totals[`answer ${verdict}`] ?? 0]),
	},
	steps_down: { help: 'How many steps are down.', of: ({ down }) => [[{}, down.length]] },
	step_waiting_events: {
		help: 'Events that wait for a step that is down.',
		of: ({ down }) =>
			[...new Map(down.map(({ stepName, waiting }) => [stepName, waiting]))].map(
				([step, waiting]) => [{ step }, waiting],
			),
	},
	paused: { help: 'Whether processing is paused.', of: ({ endpoint }) => [[{}, endpoint.paused]] },
	problems: {
		help: 'How many problems health has; 0 if all is well.',
		of: (statistics, now, asked) => [[{}, problemsOf(statistics, asked, now).length]],
	},
};

const label = ([name, value]: [string, string]): string =>
	`${name}="${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** In Prometheus's text format. */
export async function metrics(visit: Visit): Promise<string> {
	const now = visit.now.toMillis();
	const all = await statisticsOf(visit);
	return Object.entries(METRICS)
		.flatMap(([short, { help, of }]) => {
			const name = `shop_webhook_${short}`;
			const samples = all.flatMap((statistics) =>
				of(statistics, now, visit).map(([labels, value]) => {
					const named = Object.entries({ endpoint: statistics.endpoint.path, ...labels });
					return `${name}{${named.map(label).join(',')}} ${value}\n`;
				}),
			);
			const type = name.endsWith('_total') ? 'counter' : 'gauge';
			return [`# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`, ...samples];
		})
		.join('');
}
