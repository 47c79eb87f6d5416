import { isBaseline } from '../../document/index.js';
import {
  type ClosedBookSummary,
  type Contender,
  isClosedBook,
  type Memory,
  type MemoryTerms,
  meansByCase,
  measureMemory,
  summarizeClosedBook,
  unseenScore,
} from '../../memory/index.js';
import type { ScoredTrial, StoredTrial, TrialKey } from '../../runs/index.js';
import { type Estimate, fileScores, groupBy } from '../../stats/index.js';
import { solveRateInterval } from './rates.js';
import type { RepairResult } from './result.js';

export const REPAIR_TERMS: MemoryTerms = {
  score: 'solve rate',
  format: 'percent',
  unit: 'task',
  hasGain: false,
};

/** Both are absent for an agent that was not asked without the code. */
export interface MemorySummary {
  closed_book?: ClosedBookSummary;
  /** On the tasks where the model named files without the code and the fix changed none of them. */
  unseen?: { solve_rate: number | null; interval: Estimate['interval']; n_cases: number };
}

/** The solved patches that hold every line that the maintainer added. */
export interface Verbatim {
  repeated: number;
  /** The solved patches whose task has a known fix that adds lines. */
  compared: number;
  share: number | null;
  interval: Estimate['interval'];
}

export function contenderOf(
  agent: string,
  planned: TrialKey[],
  trials: readonly StoredTrial<RepairResult>[],
): Contender {
  const scored = trials.filter((trial) => trial.status === 'scored');
  const asked = planned.filter(isClosedBook);
  const answered = scored.flatMap(({ key, result: { closed_book: answer, project } }) => {
    // Where the files of the fix are not known, no answer could be a hit.
    if (!answer?.submitted.length || answer.labels.length === 0) return [];
    return { case: key.case, project, value: fileScores(answer.submitted, answer.labels).file_f1 };
  });
  const withCode = scored
    .filter(({ key }) => !isClosedBook(key))
    .map(({ key, result }) => ({ case: key.case, project: result.project, value: Number(result.solved) }));
  return {
    agent,
    isModel: !isBaseline({ agent }),
    withCode: meansByCase(withCode),
    memory: asked.length > 0 ? measureMemory({ asked, answered, withCode }) : undefined,
  };
}

export function summarizeMemory(memory: Memory | undefined): MemorySummary {
  if (memory === undefined) return {};
  const { mean, interval, n } = unseenScore(memory);
  return { closed_book: summarizeClosedBook(memory), unseen: { solve_rate: mean, interval, n_cases: n } };
}

export function verbatimOf(scored: readonly ScoredTrial<RepairResult>[]): Verbatim {
  const compared = scored.filter(({ result }) => result.repeats_fix !== undefined);
  const countRepeats = (trials: typeof compared): number =>
    trials.filter(({ result }) => result.repeats_fix).length;
  const tasks = [...groupBy(compared, ({ key }) => key.case).values()];
  const repeated = countRepeats(compared);
  return {
    repeated,
    compared: compared.length,
    share: compared.length > 0 ? repeated / compared.length : null,
    interval: solveRateInterval(tasks.map((own) => ({ solved: countRepeats(own), scored: own.length }))),
  };
}
