import { counted } from '../host/index.js';
import {
  damageOf,
  describeDamage,
  readTrace,
  type ScoredTrial,
  type StoredTrial,
  type TrialKey,
  tracePath,
  trialCost,
} from '../runs/index.js';
import { groupBy, sum } from '../stats/index.js';
import {
  type Cell,
  type Column,
  formatNumber,
  type Table,
  type Tone,
  tableIfAny,
  tableOf,
} from '../tables/index.js';
import { type Block, type Chapter, type Detail, type DetailBlock, note, type Page } from './document.js';
import type { Entry } from './entries.js';
import type { Folder } from './folder.js';
import { filteredRoute, trialRoute } from './routes.js';
import { refuseOutside } from './stay-inside.js';

/** What a track says of its scored trials. */
export interface TrialView<Result> {
  /** What the key's `variant` is called. */
  variant: string;
  /** The words for each `variant` that does not speak for itself. */
  variantNames?: Record<string, string>;
  verdict(result: Result): { text: string; tone: Tone };
  columns: (Column & { cell(result: Result): Cell })[];
  describe(
    trial: ScoredTrial<Result>,
    folder: Folder,
  ): Promise<{ facts: [string, Cell][]; blocks: DetailBlock[] }>;
}

const ERROR = { text: 'error', tone: 'warn' } as const;
const NOT_RUN = { text: 'not run', tone: 'muted' } as const;

export function trialsPage<Result>(entries: Entry<Result>[], view: TrialView<Result>): Page {
  return { id: 'trials', title: 'Trials', blocks: () => [trialTable(entries, view)] };
}

function trialTable<Result>(entries: Entry<Result>[], view: TrialView<Result>): Table {
  const rows = entries.flatMap((entry) => [
    ...entry.trials.map((trial) => ({ entry, key: trial.key, trial })),
    ...entry.pending.map((key) => ({ entry, key, trial: undefined })),
  ]);
  const repeated = rows.some(({ key }) => key.repeat > 1);
  const byTask = [...groupBy(rows, ({ key }) => key.case).values()].flat();
  return tableOf({ id: 'trials', title: 'Trials' }, byTask, [
    {
      title: 'Task',
      facet: true,
      cell: ({ entry, key, trial }) => ({
        text: key.case,
        link: trial && trialRoute(entry.source.folder, trial.id),
      }),
    },
    { title: 'Agent', facet: true, cell: ({ entry }) => entry.name },
    { title: view.variant, facet: true, cell: ({ key }) => variantName(key, view) },
    { title: 'Repeat', format: 'count', optional: true, cell: ({ key }) => (repeated ? key.repeat : null) },
    { title: 'Outcome', facet: true, cell: ({ trial }) => (trial ? verdictOf(trial, view) : NOT_RUN) },
    ...view.columns.map(({ cell, ...column }) => ({
      ...column,
      optional: true,
      cell: ({ trial }: (typeof rows)[number]) => (trial?.status === 'scored' ? cell(trial.result) : null),
    })),
    {
      title: 'Cost',
      format: 'usd',
      optional: true,
      cell: ({ trial }) => (trial && trialCost(trial)) || null,
    },
    {
      title: 'Seconds',
      format: 'decimal',
      cell: ({ trial }) => trial && Math.round(trial.duration_ms / 100) / 10,
    },
  ]);
}

function variantName<Result>({ variant }: TrialKey, view: TrialView<Result>): string {
  return view.variantNames?.[variant] ?? variant;
}

function verdictOf<Result>(trial: StoredTrial<Result>, view: TrialView<Result>): Detail['verdict'] {
  return trial.status === 'scored' ? view.verdict(trial.result) : ERROR;
}

/** Errors come first, so that a page with no room for every trial still has them. */
export function trialDetails<Result>(
  chapterId: string,
  entries: Entry<Result>[],
  view: TrialView<Result>,
): Chapter['details'] {
  const all = entries.flatMap((entry) => entry.trials.map((trial) => ({ entry, trial })));
  const details: Chapter['details'] = new Map();
  const byTask = groupBy(all, ({ trial }) => trial.key.case).values();
  for (const { entry, trial } of [all.filter(({ trial }) => trial.status === 'error'), ...byTask].flat())
    details.set(trialRoute(entry.source.folder, trial.id), () => trialDetail(chapterId, entry, trial, view));
  return details;
}

async function trialDetail<Result>(
  chapterId: string,
  { name, source: { folder } }: Entry<Result>,
  trial: StoredTrial<Result>,
  view: TrialView<Result>,
): Promise<Detail> {
  const { key, usage } = trial;
  await refuseOutside(folder, tracePath(folder.dir, trial.id));
  const { facts, blocks }: Awaited<ReturnType<typeof view.describe>> =
    trial.status === 'scored'
      ? await view.describe(trial, folder)
      : { facts: [], blocks: [{ type: 'text', title: 'Why it is unscored', text: trial.error }] };
  const tokens = `${formatNumber(usage.input_tokens)} in, ${formatNumber(usage.output_tokens)} out`;
  return {
    title: key.case,
    verdict: verdictOf(trial, view),
    blocks: [
      {
        type: 'facts',
        facts: [
          ['Agent', name],
          [view.variant, variantName(key, view)],
          ['Repeat', key.repeat > 1 ? key.repeat : null],
          ...facts,
          ['Tokens', usage.input_tokens > 0 ? tokens : null],
          ['Cost', trialCost(trial) > 0 ? formatNumber(trialCost(trial), 'usd') : null],
          ['Time', `${(trial.duration_ms / 1000).toFixed(1)} s`],
          ['Same task', { text: 'all trials', link: filteredRoute(chapterId, 'trials', { Task: key.case }) }],
        ],
      },
      ...blocks,
      { type: 'trace', events: await readTrace(folder.dir, trial.id) },
    ],
  };
}

export function trialCounts(entries: Entry<unknown>[]): string {
  const planned = sum(entries.map((entry) => entry.planned.length));
  const scored = sum(entries.map(({ trials }) => trials.filter(({ status }) => status === 'scored').length));
  return `${scored < planned ? `${formatNumber(scored)} of ` : ''}${counted(planned, 'trial')} scored`;
}

/** The notes that stand above a leaderboard and say what makes its figures partial. */
export function cautions(entries: Entry<unknown>[]): Block[] {
  const errors = sum(entries.map(({ trials }) => trials.filter(({ status }) => status === 'error').length));
  const pending = sum(entries.map((entry) => entry.pending.length));
  const unscored = `Unscored, and in no figure: ${counted(errors, 'error')} and ${counted(pending, 'trial')} not run yet.`;
  const warnings = [...new Set(entries.flatMap(({ source }) => source.folder.warnings))];
  const damage = entries.flatMap(({ agent, trials, source }) =>
    damageOf({ trials, damaged: source.run.damaged.filter((key) => key.agent === agent) }),
  );
  const texts = [...(errors + pending > 0 ? [unscored] : []), ...describeDamage(damage), ...warnings];
  return texts.map((text) => note(text, 'warn'));
}

/** One row for each cause, the commonest first. */
export function errorTable(entries: Entry<unknown>[]): Table[] {
  const failures = entries.flatMap((entry) =>
    entry.trials.flatMap((trial) => (trial.status === 'error' ? { entry, trial } : [])),
  );
  const causes = [...groupBy(failures, ({ trial }) => trial.error)]
    .map(([error, failed]) => ({ error, failed }))
    .sort((a, b) => b.failed.length - a.failed.length);
  function agentsOf({ failed }: (typeof causes)[number]): string {
    const names = new Set(failed.map(({ entry }) => entry.name));
    return names.size > 1 && names.size === entries.length ? `all ${names.size}` : [...names].join(', ');
  }
  return tableIfAny(
    { id: 'errors', title: 'Errors', caption: 'The same command runs these trials again.' },
    causes,
    [
      { title: 'Cause', cell: ({ error }) => (error.length > 300 ? `${error.slice(0, 300)}…` : error) },
      { title: 'Trials', format: 'count', cell: ({ failed }) => failed.length },
      { title: 'Agents', cell: agentsOf },
      {
        title: 'First task',
        cell: ({ failed: [first] }) =>
          first && {
            text: first.trial.key.case,
            link: trialRoute(first.entry.source.folder, first.trial.id),
          },
      },
    ],
  );
}
