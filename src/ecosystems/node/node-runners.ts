import escapeRegExp from 'escape-string-regexp';
import { splitId } from '../reports/test-id.js';
import { TOOLS } from '../sandbox-paths.js';
import { ANY_FILE, type TestPlace, type TestRunner } from '../test-runner.js';

const groupSeparator = ' > ';

/** A test is a call whose first argument is its title. */
function placeOf(id: string): TestPlace {
  const { names, ...place } = splitId(id);
  const title = (names.at(-1) ?? place.owner).split(groupSeparator).at(-1) ?? '';
  const asWritten = escapeRegExp(title).replace(/['"]/g, '\\\\?$&');
  return { ...place, headings: [new RegExp(`\\(\\s*["'\`]${asWritten}["'\`]`)] };
}

/** Node's runner and Mocha are given files, and an id of theirs may name none. */
const byFile = {
  suite: [],
  groupSeparator,
  select: (_ids, files) => (files.every((path) => /\.[cm]?[jt]sx?$/.test(path)) ? [...files] : []),
  placeOf: (id) => ({ ...placeOf(id), owner: ANY_FILE }),
} satisfies Partial<TestRunner>;

export const nodeRunners: Record<string, TestRunner> = {
  node: {
    ...byFile,
    title: 'node',
    command: `node --test --test-reporter=${TOOLS}/node/node-report.mjs --test-reporter-destination="$REPORT" "$@"`,
    defaultFor: /\.[cm]?[jt]s$/,
  },
  tape: {
    title: 'tape',
    command: `node ${TOOLS}/node/tape-report.cjs "$REPORT" "$@"`,
    suite: ['test'],
    groupSeparator,
    select: (ids) => [...new Set(ids.map((id) => splitId(id).owner))],
    placeOf,
  },
  mocha: {
    ...byFile,
    title: 'mocha',
    command: 'mocha --exit --reporter xunit --reporter-options output="$REPORT" "$@"',
  },
};
