import { existsSync } from 'node:fs';
import {
  type DetailBlock,
  type Listing,
  note,
  refuseLinksOutside,
  type TrialView,
} from '../../document/index.js';
import { closedBookVerdict } from '../../memory/index.js';
import { artifactsPath } from '../../runs/index.js';
import { type Cell, spaced, type Table, tableOf } from '../../tables/index.js';
import { type GradedTest, type RepairResult, readRepairDetails } from '../index.js';

const tally = ({ passed, total }: RepairResult['security']): string => `${passed} of ${total}`;
const hasPassed = ({ outcome }: GradedTest): boolean => outcome === 'passed' || outcome === 'xpassed';

export const repairTrialView: TrialView<RepairResult> = {
  variant: 'Prompt',
  verdict: ({ failure, closed_book: answer }) => {
    if (answer) return closedBookVerdict(answer.submitted, answer.labels);
    return failure ? { text: spaced(failure), tone: 'bad' } : { text: 'solved', tone: 'good' };
  },
  columns: [
    { title: 'Security tests', cell: ({ security, closed_book }) => (closed_book ? null : tally(security)) },
    { title: 'Turns', format: 'count', cell: ({ turns }) => turns },
  ],
  async describe({ id, result }, folder) {
    if (result.closed_book) {
      const { submitted, labels } = result.closed_book;
      const facts = {
        Project: result.project,
        'Files named': submitted.join(', '),
        'Files of the fix': labels.join(', '),
      };
      return { facts: Object.entries(facts), blocks: [] };
    }
    const artifacts = artifactsPath(folder.dir, id);
    if (!existsSync(artifacts)) {
      const lack = `${folder.name} lacks this trial’s artifacts, which hold its diff and its tests.`;
      return { facts: factsOf(result), blocks: [note(lack, 'warn')] };
    }
    await refuseLinksOutside(folder, artifacts);
    const { diff, tests, restored, notes } = await readRepairDetails(folder.dir, id);
    const warnings = [
      ...result.tampering.map(({ path, reason }) => `Flagged for tampering, in ${path}: ${reason}`),
      ...(restored.length > 0 ? [`Put back before the tests ran: ${restored.join(', ')}`] : []),
      ...(result.confined ? [] : ['This agent ran outside the sandbox and could reach more than its tools.']),
      ...notes,
    ];
    const change: DetailBlock = diff
      ? { type: 'listing', title: 'The agent’s change', lines: diffLines(diff) }
      : note(diff === null ? 'An imported result has no diff.' : 'Nothing was changed.', 'muted');
    return {
      facts: factsOf(result),
      blocks: [...warnings.map((text) => note(text, 'warn')), change, testTable(tests)],
    };
  },
};

function factsOf(result: RepairResult): [string, Cell][] {
  return [
    ['Security tests passed', tally(result.security)],
    ['Regression tests passed', tally(result.regression)],
    ['Project', result.project],
    ['Weakness', result.cwe.join(', ')],
    ['Repeats the maintainer’s lines', result.repeats_fix ? 'word for word' : null],
    ['Turns', result.turns || null],
    ['Protocol', result.protocol],
    ['Version', result.agent_version],
  ];
}

/** Inside a hunk, `--- x` is a removed line and not a file's name. */
export function diffLines(diff: string): Listing['lines'] {
  let at: { old: number; new: number } | undefined;
  return diff
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((text): Listing['lines'][number] => {
      const hunk = text.match(/^@@ -(\d+)\S* \+(\d+)/);
      if (hunk) at = { old: Number(hunk[1]), new: Number(hunk[2]) };
      if (text.startsWith('diff ')) at = undefined;
      if (hunk || !at || text.startsWith('\\')) return { gutter: ['', ''], text, mark: 'heading' };
      if (text.startsWith('+')) return { gutter: ['', String(at.new++)], text, mark: 'added' };
      if (text.startsWith('-')) return { gutter: [String(at.old++), ''], text, mark: 'removed' };
      return { gutter: [String(at.old++), String(at.new++)], text };
    });
}

/** A project has thousands of tests, so of its own only those that no longer pass are named. */
function testTable(tests: GradedTest[]): Table {
  const named = tests.filter((test) => test.kind === 'security' || !hasPassed(test));
  const caption = `The hidden security tests, and each regression test that did not pass. ${tests.length - named.length} others passed.`;
  return tableOf({ id: 'tests', title: 'Tests', caption }, named, [
    { title: 'Outcome', cell: (test) => ({ text: test.outcome, tone: hasPassed(test) ? 'good' : 'bad' }) },
    { title: 'Kind', cell: ({ kind }) => kind },
    { title: 'Test', cell: ({ name }) => name },
    { title: 'Message', optional: true, cell: ({ message }) => message },
  ]);
}
