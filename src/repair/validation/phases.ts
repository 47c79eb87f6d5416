import { passes, type TestOutcome } from '../../ecosystems/index.js';

/** One run's outcomes by test id. A run that hung or crashed has none. */
export type TestOutcomes = ReadonlyMap<string, TestOutcome>;

export type Phase = 'vulnerable' | 'fixed' | 'regression';

export function alwaysPasses(id: string, runs: readonly TestOutcomes[]): boolean {
  return runs.every((run) => passes(run.get(id)));
}

export function neverPasses(id: string, runs: readonly TestOutcomes[]): boolean {
  return !runs.some((run) => passes(run.get(id)));
}

/** Tests that both passed and did not, on one and the same tree. */
export function flakyTests(runs: readonly TestOutcomes[]): string[] {
  const ids = new Set(runs.flatMap((run) => [...run.keys()]));
  return [...ids].filter((id) => !alwaysPasses(id, runs) && !neverPasses(id, runs));
}

/** Tests that show the fault. A skipped one shows nothing. */
export function failingTests(ids: readonly string[], runs: readonly TestOutcomes[]): string[] {
  return ids.filter((id) => neverPasses(id, runs) && !runs.some((run) => run.get(id) === 'skipped'));
}

export function listSome(ids: readonly string[]): string {
  return ids.slice(0, 5).join(', ') + (ids.length > 5 ? ` and ${ids.length - 5} more` : '');
}
