import { formatInterval, formatNumber, textTable } from '../../tables/index.js';
import { METRIC_TITLES } from '../../tracks.js';
import type { Comparison, MetricComparison } from './compare-runs.js';

const TASKS_SHOWN = 10;

export function formatComparison({ a, b, refused, metrics, regression, warnings }: Comparison): string {
  const rows = metrics.map((one) => [
    METRIC_TITLES[one.metric] ?? one.metric,
    one.tasks,
    one.repositories,
    formatNumber(one.a, 'score'),
    formatNumber(one.b, 'score'),
    `${formatNumber(one.difference, 'signed')} ${one.interval ? formatInterval(one.interval, 'signed') : ''}`,
    one.p_value < 0.001 ? '<0.001' : one.p_value.toFixed(3),
    one.verdict,
  ]);
  const refusals = (side: Comparison['a']): string[] =>
    refused > 0 ? [`${side.refused} refused, scored as misses`] : [];
  const unpaired = metrics.filter((one) => one.unpaired > 0);
  return [
    textTable([
      ['A', a.agent, a.dir, ...refusals(a)],
      ['B', b.agent, b.dir, ...refusals(b)],
    ]),
    textTable([['Metric', 'Tasks', 'Repositories', 'A', 'B', 'B - A [95%]', 'p', 'Verdict'], ...rows]),
    ...metrics.flatMap((one) => [...flipped(one, 'worse'), ...flipped(one, 'better')]),
    [
      ...unpaired.map(
        (one) =>
          `${METRIC_TITLES[one.metric]}: tasks left out for a score on one side only: ${one.unpaired}.`,
      ),
      ...warnings,
      regression ? 'B is significantly worse than A.' : 'No significant regression.',
    ].join('\n'),
  ].join('\n\n');
}

function flipped(comparison: MetricComparison, direction: 'worse' | 'better'): string[] {
  const tasks = comparison[direction];
  if (tasks.length === 0) return [];
  const rows = tasks
    .slice(0, TASKS_SHOWN)
    .map(({ task, a, b }) => [task, formatNumber(a, 'score'), formatNumber(b, 'score')]);
  const rest = tasks.length > TASKS_SHOWN ? `\n--json lists the other ${tasks.length - TASKS_SHOWN}.` : '';
  return [
    textTable([[`${METRIC_TITLES[comparison.metric]}, ${direction} on ${tasks.length}`, 'A', 'B'], ...rows]) +
      rest,
  ];
}
