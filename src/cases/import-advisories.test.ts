import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../testing/index.js';
import { importAdvisories } from './index.js';

const REPO = 'https://git.invalid/o/n';
const [start, fix, release] = ['a', 'b', 'c'].map((digit) => digit.repeat(40));

const yaml = (id, fixed) => `id: ${id}
published: 2021-03-01T00:00:00Z
withdrawn: null
aliases:
affected:
- ranges:
  - {type: GIT, repo: '${REPO}', events: [{introduced: 0}, {fixed: ${fixed}}]}
`;

test('YAML is read, with commits that look like numbers, among the other files of a database', async () => {
  const dir = scratch({
    'vulns/a.yaml': `\ufeff${yaml('A', '1234e56').replaceAll('\n', '\r\n')}`,
    'vulns/b.yml': `${yaml('B', '0012345')}---\n${yaml('C', fix)}`,
    'vulns/broken.yaml': 'id: [',
    'triage.yaml': 'packages: []',
    '.github/workflows/ci.yaml': 'on: push',
  });
  const { cases, skipped } = await importAdvisories([dir]);
  expect(cases.map(({ fixed_sha, year }) => [fixed_sha, year])).toEqual([
    ['1234e56', 2021],
    ['0012345', 2021],
    [fix, 2021],
  ]);
  expect(skipped.map(({ id }) => id)).toEqual(['triage.yaml', 'vulns/broken.yaml']);
  await expect(importAdvisories([join(dir, 'vulns/broken.yaml')])).rejects.toThrow(
    'broken.yaml: not valid YAML',
  );
});

test.each([
  ['a linked commit', [`${REPO}/commit/${fix}`], fix],
  ['the end of the range, with no link', [], release],
  ['the end of the range, and not its start', [`${REPO}/commit/${start}`], release],
  [
    "the end of the range, and not another project's commit",
    [`https://git.invalid/o/other/commit/${fix}`],
    release,
  ],
  ['unknown between two links', [`${REPO}/commit/${fix}`, `${REPO}/commit/${'d'.repeat(40)}`], undefined],
])('the fix is %s', async (_, urls, expected) => {
  const record = {
    id: 'CVE-2099-1',
    references: urls.map((url) => ({ type: 'ADVISORY', url })),
    affected: [
      { ranges: [{ type: 'GIT', repo: REPO, events: [{ introduced: start }, { fixed: release }] }] },
    ],
  };
  const { cases } = await importAdvisories([scratch({ 'a.json': JSON.stringify(record) })]);
  expect(cases[0]?.fixed_sha).toBe(expected);
});
