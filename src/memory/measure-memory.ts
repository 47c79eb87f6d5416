import type { TrialKey } from '../runs/index.js';
import { clusteredMean, type Estimate, groupBy, mean } from '../stats/index.js';

/** A trial's score, from 0 to 1. */
export interface CaseScore {
  case: string;
  /** Intervals are clustered by it. */
  project: string;
  value: number;
}

/** The trials of one agent. */
export interface MemoryTrials {
  /** Every closed-book trial that was planned, whatever became of it. */
  asked: readonly TrialKey[];
  /** The File F1 of each closed-book trial that named files. */
  answered: readonly CaseScore[];
  /** The track's own score of each trial with the code. */
  withCode: readonly CaseScore[];
}

export type Recall = 'seen' | 'unseen' | 'not measured';

/** The scores are by case, as means over its repeats. */
export interface Memory {
  closedBook: Map<string, CaseScore>;
  withCode: Map<string, CaseScore>;
  recall: Map<string, Recall>;
}

export function measureMemory({ asked, answered, withCode }: MemoryTrials): Memory {
  const questions = groupBy(asked, (key) => key.case);
  const answers = groupBy(answered, (score) => score.case);
  const cases = new Set([...questions.keys(), ...withCode.map((score) => score.case)]);
  const recall = [...cases].map((id) => [id, recallOf(answers.get(id), questions.get(id))] as const);
  return { closedBook: meansByCase(answered), withCode: meansByCase(withCode), recall: new Map(recall) };
}

/** One label in any repeat makes a case seen. It is unseen only if every repeat named files and missed. */
function recallOf(answers: readonly CaseScore[] = [], questions: readonly TrialKey[] = []): Recall {
  if (answers.some(({ value }) => value > 0)) return 'seen';
  return answers.length > 0 && answers.length === questions.length ? 'unseen' : 'not measured';
}

export function meansByCase(scores: readonly CaseScore[]): Map<string, CaseScore> {
  const means = [...groupBy(scores, (score) => score.case)].map(([id, repeats]): [string, CaseScore] => [
    id,
    { case: id, project: repeats[0]?.project ?? '', value: mean(repeats.map(({ value }) => value)) },
  ]);
  return new Map(means);
}

export function casesThatAre({ recall }: Memory, wanted: Recall): string[] {
  return [...recall.keys()].filter((id) => recall.get(id) === wanted);
}

/** The mean over those of `cases` that have a score. */
export function estimateOn(
  scores: Map<string, CaseScore>,
  cases: Iterable<string> = scores.keys(),
): Estimate {
  const known = [...cases].flatMap((id) => scores.get(id) ?? []);
  return clusteredMean(known.map(({ value, project }) => ({ value, cluster: project })));
}

/** The score with the code less the score without it, on the cases that have both. */
export function gainFromCode({ closedBook, withCode }: Memory): Estimate {
  const gains = [...closedBook.values()].flatMap((closed) => {
    const open = withCode.get(closed.case);
    return open ? { value: open.value - closed.value, cluster: closed.project } : [];
  });
  return clusteredMean(gains, 'difference');
}

export function unseenByAll(memories: readonly Memory[]): string[] {
  const [first] = memories;
  if (first === undefined) return [];
  return casesThatAre(first, 'unseen').filter((id) =>
    memories.every(({ recall }) => recall.get(id) === 'unseen'),
  );
}
