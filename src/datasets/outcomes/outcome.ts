import type { Outcome } from '../../formats/index.js';
import { parseWord } from '../corpus/cell-values.js';

/** The two outcomes that say something of the label. */
export const DECISIONS = ['confirmed', 'label_correction'] as const;
export type Decision = (typeof DECISIONS)[number];

export const REVIEW_VERDICTS = ['supported', 'contradicted', 'insufficient'] as const;
export type ReviewVerdict = (typeof REVIEW_VERDICTS)[number];

/** Ours, and the paper's. */
export const OUTCOME_WORDS: Record<string, Outcome> = {
  confirmed: 'confirmed',
  label_correction: 'label_correction',
  undecided: 'undecided',
  attacked_but_undecided: 'undecided',
  not_measured: 'not_measured',
  not_successfully_measured: 'not_measured',
};

export interface InstanceId {
  /** Absent in a plain table, whose ids then have to be unambiguous. */
  dataset?: string;
  id: string;
}

export interface InstanceOutcome extends InstanceId {
  outcome: Outcome;
  /** The dataset's body lacks or adds code, compared with the function that was audited. */
  sourceDiscrepancy: boolean;
  /** The reviewers' verdict on the outcome, if the instance was sampled. */
  verdict?: ReviewVerdict;
  repo?: string;
  commit?: string;
  file?: string;
  function?: string;
  /** The evidence package's folder. */
  evidence?: string;
  /** Earlier rules decided it and today's reject that, so it counts as undecided. */
  rejected?: boolean;
}

export function isUnsupported({ verdict }: InstanceOutcome): boolean {
  return verdict !== undefined && verdict !== 'supported';
}

/** Decisions that the review did not support are "conservatively grouped with Attacked but undecided". */
export function postReviewOutcome(instance: InstanceOutcome): Outcome {
  const isDecision = DECISIONS.some((decision) => decision === instance.outcome);
  return isUnsupported(instance) && isDecision ? 'undecided' : instance.outcome;
}

export function parseVerdict(cell: string | undefined): ReviewVerdict {
  return parseWord<ReviewVerdict>('verdict', cell, {
    supported: 'supported',
    contradicted: 'contradicted',
    insufficient: 'insufficient',
    insufficient_evidence: 'insufficient',
  });
}
