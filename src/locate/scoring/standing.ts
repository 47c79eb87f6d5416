/** What decides a line's place on the leaderboard. */
export interface StandingScores {
  fileF1?: number | null;
  trueNegativeRate?: number | null;
  isOracle?: boolean;
}

/**
 * A key to sort by, highest first. File F1 decides. Lines without one follow, by their true negative
 * rate, and the oracle comes last.
 */
export function standingOf({ fileF1, trueNegativeRate, isOracle }: StandingScores): number {
  if (isOracle) return -3;
  if (typeof fileF1 === 'number') return fileF1;
  return (trueNegativeRate ?? 0) - 2;
}
