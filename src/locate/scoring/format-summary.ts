import { agentName, withoutName } from '../../agents/index.js';
import { counted } from '../../host/index.js';
import { formatMemory, memoryNotMeasured } from '../../memory/index.js';
import { describeDamage } from '../../runs/index.js';
import { groupBy } from '../../stats/index.js';
import { formatNumber, gridOf, textTable } from '../../tables/index.js';
import { inTermsOf } from '../functions/wording.js';
import { SCORE, scoreColumns, scoresOf } from './score-columns.js';
import type { AgentSummary, LocateSummary } from './summarize.js';
import { LOCATE_TERMS, memoryRow } from './summarize-memory.js';

const ERRORS_SHOWN = 10;

export function formatLocateSummary(summary: LocateSummary): string {
  const { agents, protocol } = summary;
  const unmeasured = agents.filter(({ uses_tools, closed_book }) => uses_tools && !closed_book);
  const memoryRows = agents.flatMap((own) => memoryRow(own.agent, own));
  const text = [
    scoreTable(summary),
    '',
    `Protocol: ${protocol}. Brackets are 95% intervals, clustered by repository.`,
    ...context(agents),
    ...(agents.some(({ refused }) => refused > 0)
      ? ['Refused: trials that the model or its provider declined, scored as misses.']
      : []),
    ...memoryNotMeasured(unmeasured.map(({ agent }) => agent)),
    ...formatMemory(memoryRows, summary.unseen_by_all, inTermsOf(protocol, LOCATE_TERMS)),
    ...unscored(summary),
    ...describeDamage(summary.damaged),
  ].join('\n');
  return inTermsOf(protocol, text);
}

function scoreTable({ agents, protocol }: LocateSummary): string {
  const rows = agents.map(scoresOf);
  const anyVariant = agents.some(({ protocol }) => protocol?.includes('+'));
  const anyCreated = agents.some(({ phase_a }) => phase_a?.cases_with_created_labels);
  const grid = gridOf(rows, [
    {
      title: 'Agent',
      cell: ({ summary: { agent, confined } }) => ({
        text: agentName(agent),
        tags: confined ? [] : ['unconfined'],
      }),
    },
    { title: 'Protocol', optional: true, cell: ({ summary }) => (anyVariant ? summary.protocol : null) },
    ...scoreColumns(rows),
    {
      title: 'Findable',
      ...SCORE,
      cell: ({ summary }) => (anyCreated ? summary.phase_a?.findable_file_f1.mean : null),
    },
    { title: 'Silent (B)', ...SCORE, cell: ({ summary }) => summary.phase_b?.silent_rate || null },
  ]);
  return textTable(inTermsOf(protocol, grid));
}

function context(agents: AgentSummary[]): string[] {
  const [fullest] = agents.flatMap(({ phase_a }) => phase_a ?? []).sort((a, b) => b.n_cases - a.n_cases);
  if (fullest === undefined) return [];
  const { trivial_file_f1: trivial, cases_with_created_labels: created } = fullest;
  const listed = agents.some(({ agent }) => withoutName(agent) === 'baseline:largest');
  return [
    ...(trivial === null || listed
      ? []
      : [`The three largest source files score ${formatNumber(trivial, 'score')} on these cases.`]),
    ...(created > 0
      ? [`Findable: File F1 without the labels that a fix created (in ${created} of the cases).`]
      : []),
  ];
}

function unscored({ failed, pending }: LocateSummary): string[] {
  const causes = [...groupBy(failed, ({ error }) => error)].map(([error, trials]) => {
    const cases = [...new Set(trials.map((trial) => trial.case))];
    return `Unscored: ${cases.slice(0, 3).join(', ')}${cases.length > 3 ? ` and ${cases.length - 3} more` : ''}: ${error}`;
  });
  return [
    ...causes.slice(0, ERRORS_SHOWN),
    ...(causes.length > ERRORS_SHOWN
      ? [`${causes.length - ERRORS_SHOWN} more causes are listed by --json.`]
      : []),
    ...(pending > 0 ? [`Not run yet: ${counted(pending, 'trial')}.`] : []),
  ];
}
