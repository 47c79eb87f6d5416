import {
  alignColumns,
  type ColumnOf,
  countColumns,
  gridOf,
  paragraphs,
  textTable,
} from '../../tables/index.js';
import { METRIC_TITLES } from '../../tracks.js';
import type { Comparison, MetricComparison } from './compare-runs.js';

const TASKS_SHOWN = 10;

const SIDES: ColumnOf<{ a: number | null; b: number | null }>[] = [
  { title: 'A', format: 'score', cell: ({ a }) => a },
  { title: 'B', format: 'score', cell: ({ b }) => b },
];

export function formatComparison({ a, b, refused, metrics, regression, warnings }: Comparison): string {
  const table = gridOf(metrics, [
    { title: 'Metric', cell: ({ metric }) => METRIC_TITLES[metric] },
    ...countColumns({ tasks: 'Tasks', repositories: 'Repositories' }),
    ...SIDES,
    {
      title: 'B - A [95%]',
      format: 'signed',
      cell: ({ difference, interval }) => ({ value: difference, interval }),
    },
    { title: 'p', format: 'score', cell: ({ p_value }) => (p_value < 0.001 ? '<0.001' : p_value) },
    { title: 'Verdict', cell: ({ verdict }) => verdict },
  ]);
  const refusals = (side: Comparison['a']): string[] =>
    refused > 0 ? [`${side.refused} refused, scored as misses`] : [];
  const unpaired = metrics.filter((one) => one.unpaired > 0);
  return paragraphs(
    alignColumns([
      ['A', a.agent, a.dir, ...refusals(a)],
      ['B', b.agent, b.dir, ...refusals(b)],
    ]),
    textTable(table),
    ...metrics.flatMap((one) => [...flipped(one, 'worse'), ...flipped(one, 'better')]),
    [
      ...unpaired.map(
        (one) =>
          `${METRIC_TITLES[one.metric]}: tasks left out for a score on one side only: ${one.unpaired}.`,
      ),
      ...warnings,
      regression ? 'B is significantly worse than A.' : 'No significant regression.',
    ].join('\n'),
  );
}

function flipped(comparison: MetricComparison, direction: 'worse' | 'better'): string[] {
  const tasks = comparison[direction];
  if (tasks.length === 0) return [];
  const title = `${METRIC_TITLES[comparison.metric]}, ${direction} on ${tasks.length}`;
  const table = gridOf(tasks.slice(0, TASKS_SHOWN), [{ title, cell: ({ task }) => task }, ...SIDES]);
  const rest = tasks.length > TASKS_SHOWN ? `\n--json lists the other ${tasks.length - TASKS_SHOWN}.` : '';
  return [textTable(table) + rest];
}
