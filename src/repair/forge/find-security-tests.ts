import { passes, type TestResult } from '../../ecosystems/index.js';
import { InputError } from '../../errors/index.js';
import type { Environment } from '../environment/environment.js';
import { lastLines } from '../environment/run-setup.js';
import {
  hungOrCrashed,
  runTests,
  type TestLimits,
  type TestRun,
  testsOf,
} from '../environment/test-sandbox.js';
import { textOf } from '../patches/changed-lines.js';
import type { Changes } from '../patches/changes.js';
import { readEntries } from '../patches/git-patch.js';
import type { SecurityTest } from '../tasks/meta.js';
import { listSome } from '../validation/phases.js';
import { findDefinition } from './test-definition.js';
import { type AdvisoryClues, nameFromFix, whyItBelongs } from './test-selection.js';

const MAX_RUN_ALONE = 30;

export interface FoundTests {
  kept: SecurityTest[];
  rejected: { id: string; why: string }[];
}

/** Runs the fixed revision's tests on both revisions, and keeps of those that the fix turns the advisory's own. */
export async function findSecurityTests(
  environment: Environment,
  { fix, tests, clues }: { fix: Changes; tests: Changes; clues: AdvisoryClues },
  limits: TestLimits,
): Promise<FoundTests> {
  const { placeOf, select, groupSeparator } = environment.task.runner;
  const fixedRun = await runTests(environment, { ...limits, changes: new Map([...fix, ...tests]) });
  const passing = testsOf(fixedRun).filter(({ outcome }) => passes(outcome));
  if (passing.length === 0) {
    // Node's runner and tape's print nothing: the cause is in the report.
    const failure = testsOf(fixedRun).find(({ message }) => message);
    const detail =
      fixedRun.report?.loadErrors[0]?.message.slice(-1000) ??
      (lastLines(fixedRun.process) || (failure ? `${failure.id}\n${failure.message?.slice(0, 1000)}` : ''));
    throw new InputError(
      `none of the fixed revision's tests passes on it. If they lack a package, name it with --with.\n${detail}`,
    );
  }

  const timeoutMs = Math.min(limits.timeoutMs, 20_000 + 10 * fixedRun.process.durationMs);
  const request = { ...limits, changes: tests, timeoutMs };
  const vulnerableRun = await runTests(environment, request);
  const reported = new Map(testsOf(vulnerableRun).map((test) => [test.id, test]));
  const newTexts = textsOf(tests);
  const oldTexts = textsOf(await readEntries(environment.repo, [...tests.keys()]));
  const source = {
    vulnerable: sourceText(await readEntries(environment.repo, [...fix.keys()])),
    fixed: sourceText(fix),
  };

  const found: FoundTests = { kept: [], rejected: [] };
  const reject = (id: string, why: string): void => void found.rejected.push({ id, why });
  const needFixNames = new Set<string>();
  const alone = new Map<string, Promise<TestResult>>();
  for (const { id } of passing) {
    const place = placeOf(id);
    const { file = place.owner, text = '' } = findDefinition(place, newTexts) ?? {};
    const why = whyItBelongs({ id, text }, clues);
    let before = reported.get(id);
    // A test that crashes or hangs hides those after it, so new ones get a run of their own.
    if (!before && text !== '' && text !== findDefinition(place, oldTexts)?.text) {
      if (clues.filter && !why) continue;
      if (alone.size < MAX_RUN_ALONE) alone.set(id, runAlone(id, select([id], [file])));
      before = await alone.get(id);
    }
    if (!before || passes(before.outcome) || before.outcome === 'skipped') continue;
    const name = nameFromFix(before.message ?? '', source);
    if (name) needFixNames.add(id);
    if (name) reject(id, `it fails only for want of ${name}, a name that the fix introduced`);
    else if (before.outcome === 'missing') reject(id, 'it does not load on the vulnerable revision');
    else if (why) found.kept.push({ id, file, why });
    else reject(id, clues.filter ? 'the filter does not name it' : 'nothing ties it to the advisory');
  }
  for (const group of [...found.kept]) {
    const within = ({ id }: { id: string }): boolean => id.startsWith(group.id + groupSeparator);
    // A group passes only with all its tests, so it would bring back one that was rejected.
    const hasKeptPart = found.kept.some(within);
    const part = found.rejected.find((test) => within(test) && (hasKeptPart || needFixNames.has(test.id)));
    if (!part) continue;
    found.kept = found.kept.filter((test) => test !== group);
    reject(group.id, `it includes ${part.id}, which is rejected`);
  }
  if (found.kept.length === 0) throw new InputError(whyNone(found, fixedRun));
  return found;

  async function runAlone(id: string, args: string[]): Promise<TestResult> {
    const run = await runTests(environment, { ...request, args });
    const own = testsOf(run).find((test) => test.id === id);
    if (own) return own;
    if (hungOrCrashed(run)) return { id, outcome: 'failed' };
    const errors = [...(run.report?.loadErrors ?? []), ...testsOf(run)].map(({ message }) => message);
    return { id, outcome: 'missing', message: [...errors, run.process.stdout].join('\n') };
  }
}

function textsOf(entries: Changes): Map<string, string> {
  return new Map([...entries].map(([path, entry]) => [path, textOf(entry)]));
}

/** A new module's name stands in its path. */
function sourceText(entries: Changes): string {
  return [...entries].map(([path, entry]) => (entry ? `${path}\n${textOf(entry)}` : '')).join('\n');
}

function whyNone({ rejected }: FoundTests, { report }: TestRun): string {
  const loadErrors = report?.loadErrors ?? [];
  const unloaded =
    loadErrors.length > 0
      ? `\nThese did not load on the fixed revision: ${listSome(loadErrors.map(({ id }) => id))}\n${loadErrors[0]?.message.slice(-500)}`
      : '';
  if (rejected.length === 0)
    return `no test of the fixed revision fails on the vulnerable one and passes with the fix${unloaded}`;
  const lines = rejected.slice(0, 40).map(({ id, why }) => `${id}: ${why}`);
  const advice = rejected.some(({ why }) => /filter|ties/.test(why))
    ? " Name the advisory's own with --filter."
    : '';
  return `none of the ${rejected.length} tests that the fix turns can be kept.${advice}\n${lines.join('\n')}${unloaded}`;
}
