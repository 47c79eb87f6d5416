import type { AuditSession } from '../session.js';
import { witnessesOf } from '../verdict/witness.js';
import { rationaleFromExperiments } from './static-rationale.js';

/** Argues what the attempts so far support, and says whether that leaves no label open. */
export function allDecided(session: AuditSession): boolean {
  for (const rationale of rationaleFromExperiments(session)) session.argue(rationale);
  return session.measurable.every((label) => session.verdict(label).missing.length === 0);
}

export function hasWitness({ record }: AuditSession, wanted?: string): boolean {
  return record.attempts.flatMap(witnessesOf).some(({ signature }) => signature === (wanted ?? signature));
}
