import { z } from 'zod';

export const runnerNameSchema = z.enum(['pytest', 'node', 'tape', 'mocha', 'go']);
export type RunnerName = z.infer<typeof runnerNameSchema>;

/** Where every sandbox has the files of `assets/repair/runners`. */
export const RUNNER_ASSETS = '/vulntrial';

/** A test's id holds its file, which jest-junit leaves out unless it is asked. */
export const REPORT_VARIABLES = { JEST_JUNIT_ADD_FILE_ATTRIBUTE: 'true' };

export interface TestRunner {
  /** A shell command, run in the tree. It takes the arguments `"$@"` and writes a report at `$REPORT`. */
  command: string;
  /** The arguments that run the project's own suite. */
  suite: string[];
  /** Arguments that run at least these tests, which the given files hold. None if only the suite will. */
  select(ids: readonly string[], files: readonly string[]): string[];
}

/** The `file` of a test whose title is computed, so that no file is known to hold it. */
export const ANY_FILE = '.';

/** The runner with a task's own arguments for its suite. */
export function withSuite(runner: TestRunner, suite: string[] = runner.suite): TestRunner {
  const select: TestRunner['select'] = (ids, files) => {
    const args = runner.select(ids, files);
    return args.length > 0 ? args : suite;
  };
  return { ...runner, suite, select };
}

const unique = (values: string[]): string[] => [...new Set(values)];
const selectScripts: TestRunner['select'] = (_ids, files) =>
  files.every((path) => /\.[cm]?[jt]sx?$/.test(path)) ? [...files] : [];

export const RUNNERS: Record<RunnerName, TestRunner> = {
  pytest: {
    command:
      'python -m pytest -p no:randomly --continue-on-collection-errors --maxfail=0 --tb=short ' +
      '--json-report --json-report-file="$REPORT" "$@"',
    suite: [],
    // pytest cannot take every parameter back as an argument.
    select: (ids) => unique(ids.map((id) => id.replace(/\[.*$/s, ''))),
  },
  node: {
    command: `node --test --test-reporter=${RUNNER_ASSETS}/node-report.mjs --test-reporter-destination="$REPORT" "$@"`,
    suite: [],
    select: selectScripts,
  },
  tape: {
    command: `node ${RUNNER_ASSETS}/tape-report.cjs "$REPORT" "$@"`,
    suite: ['test'],
    select: (ids) => unique(ids.map((id) => id.split('::')[0] ?? id)),
  },
  mocha: {
    command: 'mocha --exit --reporter xunit --reporter-options output="$REPORT" "$@"',
    suite: [],
    select: selectScripts,
  },
  go: {
    command: 'go test -json -count=1 -vet=off "$@" >"$REPORT"',
    suite: ['./...'],
    select: (ids) => {
      const parts = ids.map((id) => id.split('::'));
      const names = unique(parts.map(([, name = '']) => name.split('/')[0] ?? name));
      return ['-run', `^(${names.join('|')})$`, ...unique(parts.map(([unit = '']) => unit))];
    },
  },
};
