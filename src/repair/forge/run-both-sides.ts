import { pathRole } from '../../code/index.js';
import { compileErrors, isWholeScript, passes, repositoryPath } from '../../ecosystems/index.js';
import type { Environment } from '../environment/environment.js';
import { runTests, type TestLimits, type TestRun, testsOf } from '../environment/test-sandbox.js';
import { textOf } from '../patches/changed-lines.js';
import { type Changes, type FileEntry, NO_CHANGES, readEntry, textAt } from '../patches/changes.js';
import { withTests } from '../patches/with-tests.js';
import { hasWord } from '../tasks/prompt-leaks.js';
import { namesFromFix, type SourceTexts } from './test-selection.js';
import { trimTests } from './trim-tests.js';

/** A compiler shows only its first errors, and what is taken out may have had users. */
const MAX_ROUNDS = 10;

export interface Comparison {
  fix: Changes;
  tests: Changes;
  source: SourceTexts;
  args: readonly string[];
}

export interface BothSides {
  /** The tests as they ran, with the helpers that they need and without those that kept the others from loading. */
  tests: Changes;
  fixed: TestRun;
  vulnerable: TestRun;
  /** The names that the fix introduced and that the tests left out needed. */
  wanted: string[];
  /** For further runs on the vulnerable code, which may hang. */
  timeoutMs: number;
}

/** What a run says of files that did not load. */
export function loadFailures(run: TestRun): string {
  const tests = testsOf(run);
  const scripts = tests.filter(({ id, outcome }) => isWholeScript(id) && !passes(outcome));
  const messages = [...(run.report?.loadErrors ?? []), ...scripts].map(({ message }) => message ?? '');
  return [
    ...messages,
    tests.length === 0 || compileErrors(run.process.stdout).length > 0 ? run.process.stdout : '',
  ].join('\n');
}

/** A helper of the tests is part of the fix if some source imports it. What it gained for the tests is theirs. */
function helpersWith(names: readonly string[], fix: Changes): [string, FileEntry | null][] {
  const helpers = [...fix].filter(([path]) => pathRole(path) === 'test');
  if (helpers.length === fix.size) return [];
  return helpers.filter(([, entry]) => names.some((name) => hasWord(textOf(entry), name)));
}

/** Runs the tests on the vulnerable code too. `first` is their run with the fix. */
export async function runBothSides(
  environment: Environment,
  comparison: Comparison,
  first: TestRun,
  limits: TestLimits,
): Promise<BothSides> {
  const { fix, args, source } = comparison;
  const timeoutMs = Math.min(limits.timeoutMs, 1000 * Math.ceil(15 + (3 * first.process.durationMs) / 1000));
  const failedAnyway = loadFailures(first);
  const run = (changes: Changes, tests: Changes): Promise<TestRun> =>
    runTests(environment, { ...limits, timeoutMs, args, changes: withTests(changes, tests) });
  const wanted = new Set<string>();

  async function trimmed(tests: Changes, failures: string): Promise<Changes | undefined> {
    const names = namesFromFix(failures, source);
    const helpers = helpersWith(names, fix).filter(([path]) => !tests.has(path));
    if (helpers.length > 0) return new Map([...tests, ...helpers]);
    const broken = new Set(compileErrors(failedAnyway).map(({ file }) => file));
    const errors = compileErrors(failures).filter(({ file }) => !broken.has(file));
    const isIn = (path: string, file: string): boolean => `/${path}`.endsWith(`/${repositoryPath(file)}`);
    // An unchanged test may have used a helper that is now gone.
    const users = environment.built.files.filter(
      (path) => pathRole(path) === 'test' && errors.some(({ file }) => isIn(path, file)),
    );
    const next = new Map(tests);
    let hasChanged = false;
    for (const path of new Set([...tests.keys(), ...users])) {
      const entry = tests.has(path) ? tests.get(path) : await readEntry(environment.repo, path);
      if (!entry || entry.mode === 'symlink') continue;
      const file = {
        path,
        text: textOf(entry),
        before: await textAt(environment.repo, path),
        isSource: pathRole(path) === 'source',
      };
      const places = errors.filter((error) => isIn(path, error.file));
      if (names.length + places.length === 0) continue;
      const text = await trimTests(file, { names, places });
      if (text === file.text) continue;
      next.set(path, { ...entry, content: Buffer.from(text) });
      hasChanged = true;
    }
    for (const name of names) wanted.add(name);
    return hasChanged ? next : undefined;
  }

  let { tests } = comparison;
  for (let round = 1; ; round++) {
    const vulnerable = await run(NO_CHANGES, tests);
    let next = round < MAX_ROUNDS ? await trimmed(tests, loadFailures(vulnerable)) : undefined;
    if (!next) {
      const isAsItCame = tests === comparison.tests;
      const fixed = isAsItCame ? first : await run(fix, tests);
      // A helper in its earlier form may not fit the fix.
      next = isAsItCame || round >= MAX_ROUNDS ? undefined : await trimmed(tests, loadFailures(fixed));
      if (!next) return { tests, fixed, vulnerable, wanted: [...wanted], timeoutMs };
    }
    tests = next;
  }
}
