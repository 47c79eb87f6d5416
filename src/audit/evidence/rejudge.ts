import { InputError } from '../../errors/index.js';
import type { Outcome, Rejection } from '../../formats/index.js';
import { RULES_EDITION } from '../model/verdict.js';
import { reclassify } from '../source/reclassify.js';
import { type EvidencePackage, readPackage, verdictOf } from './package.js';
import { readSources } from './record.js';

interface Judged {
  outcome: Outcome;
  rules?: number;
}

function isEarlierDecision({ outcome, rules = 1 }: Judged): boolean {
  return rules < RULES_EDITION && (outcome === 'confirmed' || outcome === 'label_correction');
}

/** Today's rules may withdraw an earlier decision, or decide what earlier rules left open, but reverse none. */
export function followsFromNewRules({ outcome, rules = 1 }: Judged, today: Outcome): boolean {
  const opensOrCloses = [outcome, today].includes('undecided') && ![outcome, today].includes('not_measured');
  return rules < RULES_EDITION && opensOrCloses;
}

/** What today's rules say, if they reject a decision that earlier rules reached. */
export async function rejectionOf(evidence: EvidencePackage): Promise<Rejection | undefined> {
  const { verdict, label } = evidence;
  if (!isEarlierDecision(verdict)) return undefined;
  // Earlier rules also took more kinds of edit to be inert, so the edits are classified again.
  const functions = await reclassify(evidence.binding, await readSources(evidence.dir));
  const other = [{ ...evidence.binding, functions }, evidence.binding]
    .map((binding) => verdictOf({ ...evidence, binding }, label, verdict.argued))
    .find(({ outcome }) => outcome !== verdict.outcome);
  return other && { outcome: other.outcome, missing: other.missing };
}

/**
 * The same for an outcome that is kept apart from its package. A correction changes a label, so it is
 * rejected when its package cannot be read.
 */
export async function rejectionOfOutcome(
  judged: Judged,
  dir: string | undefined,
): Promise<Rejection | undefined> {
  if (!isEarlierDecision(judged)) return undefined;
  try {
    if (dir !== undefined) {
      const evidence = await readPackage(dir);
      if (evidence.verdict.outcome === judged.outcome) return await rejectionOf(evidence);
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  return judged.outcome === 'label_correction'
    ? { outcome: 'undecided', missing: ["its evidence package, to judge the correction by today's rules"] }
    : undefined;
}

export function describeRejection({ outcome, missing }: Rejection): string {
  const lacking = missing.length > 0 ? ` Missing: ${missing.join('; ')}.` : '';
  return `Earlier rules reached this verdict. Today's rules give ${outcome}.${lacking}`;
}
