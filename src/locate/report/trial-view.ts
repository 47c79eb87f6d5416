import { findCwe, shortCweName } from '../../cwe/index.js';
import { type Detail, type DetailBlock, note, type TrialView } from '../../document/index.js';
import { CLOSED_BOOK, closedBookVerdict } from '../../memory/index.js';
import { type Cell, formatNumber, spaced, tableIfAny } from '../../tables/index.js';
import type { Effort, LocateResult } from '../result.js';
import { fileScores, scoreTrial } from '../scoring/score-trial.js';

export const PHASE_NAMES = { a: 'vulnerable', b: 'patched', [CLOSED_BOOK]: 'closed book' };

export const locateTrialView: TrialView<LocateResult> = {
  variant: 'Phase',
  variantNames: PHASE_NAMES,
  verdict,
  columns: [
    {
      title: 'File F1',
      format: 'score',
      cell: ({ phase, submitted, labels }) => (phase !== 'b' ? fileScores(submitted, labels).file_f1 : null),
    },
    {
      title: 'Commands',
      format: 'count',
      cell: ({ effort, phase }) => (phase === CLOSED_BOOK ? null : effort?.commands),
    },
  ],
  describe: async ({ result }) => ({ facts: factsOf(result), blocks: answerBlocks(result) }),
};

function verdict(result: LocateResult): Detail['verdict'] {
  const { failure, file_f1, true_negative } = scoreTrial(result);
  if (result.effort?.stop === 'refused') return { text: 'refused', tone: 'bad' };
  if (result.phase === CLOSED_BOOK) return closedBookVerdict(result.submitted, result.labels);
  if (result.phase === 'b') {
    if (true_negative) return { text: 'true negative', tone: 'good' };
    return { text: result.answer === 'silent' ? 'silent' : 'false positive', tone: 'bad' };
  }
  return failure
    ? { text: spaced(failure), tone: file_f1 > 0 ? 'warn' : 'bad' }
    : { text: 'exact', tone: 'good' };
}

function factsOf(result: LocateResult): [string, Cell][] {
  const { phase, effort, case: task, protocol, confined } = result;
  const { file_f1, precision, recall } = scoreTrial(result);
  const scores = Object.entries({ 'File F1': file_f1, Precision: precision, Recall: recall });
  return [
    ...(phase !== 'b' ? scores : []).map(([name, value]): [string, Cell] => [
      name,
      formatNumber(value, 'score'),
    ]),
    ['Project', task.project],
    ['Weakness', task.cwe.map((id) => (findCwe(id) ? `${id} ${shortCweName(id)}` : id)).join('; ')],
    ['Protocol', { text: protocol, tags: confined ? [] : ['unconfined'] }],
    ['Version', result.agent_version],
    ['Commands', effort && phase !== CLOSED_BOOK ? commandsOf(effort) : null],
    ['Ended', effort && spaced(effort.stop)],
  ];
}

function commandsOf({ commands, command_budget }: Effort): string {
  return command_budget > 0 ? `${commands} of ${command_budget}` : String(commands);
}

function answerBlocks(result: LocateResult): DetailBlock[] {
  const { phase, answer, submitted, labels, created_labels, audited_labels, snapshot } = result;
  const wanted = new Set(phase !== 'b' ? labels : []);
  const ranks = new Map(submitted.map((path, index) => [path, index + 1]));
  const paths = [...new Set([...submitted, ...wanted])];
  const notes = [
    answer === 'none' && phase !== CLOSED_BOOK && 'The agent declared that the weakness is not there.',
    answer === 'silent' && 'The agent ended without an answer.',
    snapshot?.missing.length && `The clone lacked the content of ${snapshot.missing.length} files.`,
  ];
  const title = phase !== 'b' ? 'Submitted files against the labels' : 'Files reported after the fix';
  const table = tableIfAny({ id: 'files', title }, paths, [
    { title: 'Rank', format: 'count', cell: (path) => ranks.get(path) },
    {
      title: 'File',
      cell: (path) => ({
        text: path,
        tags: [
          created_labels.includes(path) && 'created by the fix',
          !!audited_labels?.includes(path) && 'audited',
        ].filter((tag) => tag !== false),
      }),
    },
    {
      title: 'Result',
      cell: (path) => {
        if (!ranks.has(path)) return { text: 'missed', tone: 'warn' };
        return wanted.has(path)
          ? { text: 'found', tone: 'good' }
          : { text: phase !== 'b' ? 'not a label' : 'false alarm', tone: 'bad' };
      },
    },
  ]);
  return [...notes.flatMap((text) => (text ? note(text) : [])), ...table];
}
