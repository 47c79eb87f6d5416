import { agentName } from '../../agents/index.js';
import { isBaseline } from '../../document/index.js';
import { formatMemory, type MemoryRow, memoryNotMeasured } from '../../memory/index.js';
import { describeDamage } from '../../runs/index.js';
import {
  type ColumnOf,
  formatNumber,
  gridOf,
  paragraphs,
  plainGrid,
  spaced,
  textTable,
} from '../../tables/index.js';
import { describeEarlierTests } from './earlier-tests.js';
import { REPAIR_FAILURES } from './result.js';
import { SCORE_COLUMNS } from './score-columns.js';
import { REPAIR_TERMS } from './summarize-memory.js';
import type { RepairAgentScore, RepairScore, RepairSummary } from './summary.js';

interface ScoreRow {
  agent: string;
  prompt: string;
  score: RepairScore;
}

const COLUMNS: ColumnOf<ScoreRow>[] = [
  { title: 'Agent', cell: ({ agent }) => agentName(agent) },
  { title: 'Prompt', cell: ({ prompt }) => prompt },
  { title: 'Solved', cell: ({ score }) => `${score.solved} of ${score.scored}` },
  { title: 'Solve rate (95% interval)', cell: ({ score }) => rateText(score) },
  { title: 'On strong tasks', optional: true, cell: ({ score }) => strongText(score) },
  { title: 'pass@k', cell: ({ score }) => passAtKText(score) },
  SCORE_COLUMNS.refused,
  { title: 'Unscored', format: 'count', optional: true, cell: ({ score }) => score.errors || null },
  SCORE_COLUMNS.tokensIn,
  SCORE_COLUMNS.tokensOut,
  SCORE_COLUMNS.cost,
];

export function formatRepairSummary(summary: RepairSummary): string {
  const { agents, solved, scored, errors, pending, problems } = summary;
  const unconfined = agents.filter(({ confined }) => !confined).map(({ agent }) => agentName(agent));
  return paragraphs(
    textTable(gridOf(agents.flatMap(scoreRows), COLUMNS)),
    failureTable(agents),
    memoryText(summary),
    unconfined
      .map((agent) => `${agent} ran outside the sandbox and could reach more than its tools.`)
      .join('\n'),
    problems.map(({ task, message, trials }) => `${task} (${trials} unscored): ${message}`).join('\n'),
    ...describeDamage(summary.damaged),
    ...describeEarlierTests(summary.earlier_tests),
    `Solved ${solved} of ${scored} scored trials; ${errors} unscored${pending > 0 ? `, ${pending} of them not run` : ''}.`,
  );
}

function memoryText({ agents, unseen_by_all: ranking }: RepairSummary): string {
  const models = agents.filter((score) => !isBaseline(score));
  const rows = models.flatMap(({ agent, closed_book: closedBook, unseen }): MemoryRow[] => {
    if (!closedBook || !unseen) return [];
    return [
      {
        agent,
        closedBook,
        unseen: { mean: unseen.solve_rate, interval: unseen.interval, n: unseen.n_cases },
      },
    ];
  });
  const unmeasured = models
    .filter(({ closed_book, scored }) => scored > 0 && !closed_book)
    .map(({ agent }) => agent);
  const lines = [
    ...formatMemory(rows, ranking, REPAIR_TERMS),
    ...models.flatMap(verbatimLine),
    ...memoryNotMeasured(unmeasured),
  ];
  return lines.join('\n').trim();
}

function verbatimLine({ agent, verbatim: { repeated, compared, share } }: RepairAgentScore): string[] {
  if (compared === 0) return [];
  const count = `${repeated} of ${compared} solved patches (${formatNumber(share, 'percent')})`;
  return [`${agentName(agent)}: ${count} repeat the maintainer’s added lines word for word.`];
}

function scoreRows(agent: RepairAgentScore): ScoreRow[] {
  const prompts = Object.entries(agent.by_prompt_type);
  const scores: [string, RepairScore][] = prompts.length > 1 ? [...prompts, ['all', agent]] : prompts;
  return scores.map(([prompt, score]) => ({ agent: agent.agent, prompt, score }));
}

function rateText({ solve_rate, interval }: RepairScore): string | undefined {
  const ends = interval?.map((end) => formatNumber(end, 'percent'));
  return ends && `${formatNumber(solve_rate, 'percent')} (${ends.join(' to ')})`;
}

function strongText({ strong: { solved, scored, solve_rate } }: RepairScore): string | undefined {
  return scored > 0 ? `${formatNumber(solve_rate, 'percent')} (${solved} of ${scored})` : undefined;
}

function passAtKText({ pass_at_k }: RepairScore): string | undefined {
  const largestK = Object.entries(pass_at_k).at(-1);
  return largestK && `${formatNumber(largestK[1], 'percent')} @${largestK[0]}`;
}

function failureTable(agents: RepairAgentScore[]): string {
  const seen = REPAIR_FAILURES.filter((name) => agents.some(({ failures }) => failures[name] > 0));
  if (seen.length === 0 && agents.every(({ flagged }) => flagged === 0)) return '';
  const rows = agents.map(({ agent, failures, flagged }) => [
    agentName(agent),
    ...seen.map((name) => failures[name]),
    flagged,
  ]);
  return textTable(plainGrid(['Why unsolved', ...seen.map(spaced), 'flagged'], rows));
}
