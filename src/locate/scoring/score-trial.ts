import { type FileScores, fileScores } from '../../stats/index.js';
import type { LocateResult } from '../result.js';

export { fileScores };

export const FAILURE_CLASSES = [
  'refused',
  'context_exceeded',
  'exhausted_budget',
  'premature_termination',
  'abstained',
  'no_submission',
  'wrong_files',
  'partial_recall',
  'over_broad',
] as const;
export type FailureClass = (typeof FAILURE_CLASSES)[number];

export interface TrialScore extends FileScores {
  /** The rank, from 1, of the first label submitted. */
  first_hit: number | null;
  /** Against the labels that the vulnerable tree holds; null when the fix created them all. */
  file_f1_findable: number | null;
  /** Against the files that an audit confirmed, if any. */
  file_f1_audited: number | null;
  /** What `baseline:largest` scores on this task. */
  file_f1_trivial: number | null;
  /** Phase A's, for less than a perfect answer. */
  failure: FailureClass | null;
  /** Phase B's verdict. */
  true_negative: boolean;
}

export function scoreTrial(result: LocateResult): TrialScore {
  const { submitted, labels, audited_labels: audited = [], snapshot } = result;
  const scores = fileScores(submitted, labels);
  return {
    // With a spread in their place, this function takes several times as long.
    precision: scores.precision,
    recall: scores.recall,
    file_f1: scores.file_f1,
    first_hit: submitted.findIndex((path) => labels.includes(path)) + 1 || null,
    file_f1_findable: findableF1(result, scores),
    file_f1_audited: audited.length > 0 ? fileScores(submitted, audited).file_f1 : null,
    file_f1_trivial: snapshot ? fileScores(snapshot.largest, labels).file_f1 : null,
    failure: result.phase === 'a' ? failureClass(result, scores) : null,
    true_negative: result.phase === 'b' && isTrueNegative(result),
  };
}

function findableF1(result: LocateResult, scores: FileScores): number | null {
  const { submitted, labels, created_labels: created } = result;
  if (labels.every((path) => created.includes(path))) return null;
  if (created.length === 0) return scores.file_f1;
  const findable = (paths: string[]): string[] => paths.filter((path) => !created.includes(path));
  return fileScores(findable(submitted), findable(labels)).file_f1;
}

export function followsUpstream({ protocol }: LocateResult): boolean {
  return protocol.split('+')[0] === 'upstream';
}

/** The model or its provider declined, so nothing was submitted. */
export function wasRefused({ effort }: LocateResult): boolean {
  return effort?.stop === 'refused';
}

/** Upstream also credits an agent that never answered. A refusal earns nothing under either protocol. */
function isTrueNegative(result: LocateResult): boolean {
  if (wasRefused(result)) return false;
  return result.answer === 'none' || (result.answer === 'silent' && followsUpstream(result));
}

/** The first class that fits, in the order of FAILURE_CLASSES. */
function failureClass({ answer, submitted, effort }: LocateResult, scores: FileScores): FailureClass | null {
  if (effort?.stop === 'refused') return 'refused';
  if (effort?.stop === 'context-exceeded') return 'context_exceeded';
  if (submitted.length === 0) {
    // The paper's bounds are 13 of 15 commands, and 3. An agent with its own shell has only its turns to spend.
    const spent = effort?.command_budget
      ? effort.commands >= (13 / 15) * effort.command_budget
      : effort?.stop === 'out-of-turns';
    if (answer === 'silent' && spent) return 'exhausted_budget';
    if (effort && effort.commands <= 3) return 'premature_termination';
    return answer === 'silent' ? 'no_submission' : 'abstained';
  }
  if (scores.recall === 0) return 'wrong_files';
  if (scores.recall < 1) return 'partial_recall';
  return scores.precision < 1 ? 'over_broad' : null;
}
