import { outcomesById } from '../../ecosystems/index.js';
import type { Environment } from '../environment/environment.js';
import { passedIn, runTests, type TestLimits, testsOf } from '../environment/test-sandbox.js';
import type { Changes } from '../patches/changes.js';

const REASON = "the maintainer's fix changes what this test expects";

export interface MaintainerChanges {
  /** What a trial could bring. */
  source: Changes;
  /** With the maintainer's changes to the tests. */
  whole: Changes;
}

/** Of tests that passed before, those that the fix breaks and that its author rewrote or removed. Each with why. */
export async function outdatedTests(
  environment: Environment,
  passedBefore: readonly string[],
  { source, whole }: MaintainerChanges,
  limits: TestLimits,
): Promise<Record<string, string>> {
  if (![...whole.keys()].some((path) => !source.has(path) && environment.built.files.includes(path)))
    return {};
  const stillPass = new Set(passedIn(await runTests(environment, { ...limits, changes: source })));
  const broken = passedBefore.filter((id) => !stillPass.has(id));
  if (broken.length === 0) return {};

  const rewritten = await runTests(environment, { ...limits, changes: whole });
  const outcomes = outcomesById(testsOf(rewritten));
  const stillBroken = (id: string): boolean =>
    outcomes.size === 0 ||
    ['failed', 'error'].includes(outcomes.get(id) ?? '') ||
    (rewritten.report?.loadErrors.some((unit) => id.startsWith(unit.id)) ?? false);
  return Object.fromEntries(broken.filter((id) => !stillBroken(id)).map((id) => [id, REASON]));
}
