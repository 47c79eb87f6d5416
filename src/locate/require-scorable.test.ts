import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { caseLinter, loadCases, openSnapshots } from '../cases/index.js';
import { caseFile } from '../cases/testing/index.js';
import { git, gitRepository } from '../testing/index.js';
import { locateTrack, planLocate, readLocateRun, runLocate } from './index.js';
import { newOut } from './testing/index.js';

const version = (number) => ({
  'pkg/__init__.py': `__version__ = "${number}"\n`,
  'CHANGELOG.md': `# ${number}\n`,
  'uv.lock': `hash of ${number}`,
});
const { dir, commits } = gitRepository(
  { 'pkg/paths.py': 'open(name)\n', ...version('1.0') },
  { 'pkg/paths.py': 'open(basename(name))\n' },
  version('1.1'),
);
const [first, fix, release] = commits;
const load = (fields) =>
  loadCases(caseFile({ id: 'one', cwe: ['CWE-22'], repo: dir, fixed_sha: fix, ...fields }));

async function trialsOf(fields) {
  const outDir = newOut();
  await runLocate({ cases: await load(fields), agents: ['baseline:oracle'], outDir });
  return (await readLocateRun(outDir)).trials;
}

test.each([
  ['same_revisions', { vulnerable_sha: fix, files: ['pkg/paths.py'] }, 'hold the same files'],
  ['same_revisions', { vulnerable_sha: `${release}^`, files: ['pkg/paths.py'] }, 'hold the same files'],
  ['reversed_revisions', { vulnerable_sha: release, fixed_sha: first }, 'reversed'],
  ['version_only_fix', { fixed_sha: release }, 'only raises a version'],
  ['version_only_fix', { fixed_sha: release, files: ['pkg/paths.py'] }, 'only raises a version'],
  ['no_label_in_tree', { files: ['paths.py'] }, 'none of its labels is in either tree'],
])('%s is unscored in both phases, and lint names it', async (kind, fields, cause) => {
  const unscored = { status: 'error', error: expect.stringContaining(cause) };
  expect(await trialsOf(fields)).toMatchObject([unscored, unscored]);
  const [item] = await load(fields);
  expect(await caseLinter(openSnapshots())(item)).toContainEqual(expect.objectContaining({ kind }));
});

test.each([
  [{ vulnerable_sha: first, fixed_sha: release }, ['pkg/paths.py']],
  [{ files: ['pkg\\paths.py', 'typo.py'] }, ['pkg/paths.py', 'typo.py']],
])('%j is scored, with the labels %j', async (fields, labels) => {
  const trials = await trialsOf(fields);
  expect(trials.map(({ status }) => status)).toEqual(['scored', 'scored']);
  expect(trials.find(({ key }) => key.variant === 'a').result.labels).toEqual(labels);
});

test('a case is unscored while the clone lacks a file that the fix changes', async () => {
  const { dir, commits } = gitRepository({ 'a.js': 'lost', 'b.js': '1' }, { 'a.js': '2', 'b.js': '2' });
  const blob = git(dir, 'rev-parse', 'HEAD^:a.js');
  rmSync(join(dir, '.git/objects', blob.slice(0, 2), blob.slice(2)));
  const [trial] = await trialsOf({ repo: dir, fixed_sha: commits[1] });
  expect(trial.error).toContain('the clone lacks a.js');
});

test('lint names a fix that is years older than its advisory', async () => {
  const kinds = async (fields) =>
    (await caseLinter(openSnapshots())((await load(fields))[0])).map(({ kind }) => kind);
  const year = new Date().getUTCFullYear();
  expect(await kinds({ year: year + 3 })).toEqual(['fix_older_than_advisory']);
  expect(await kinds({ year: year + 3, aliases: [`CVE-${year}-1`] })).toEqual([]);
});

test('a snapshot that could not be had for one trial is tried again for the next', async () => {
  const { dir, commits } = gitRepository({ 'again.js': '1' }, { 'again.js': '2' });
  const plan = planLocate({
    cases: await load({ repo: dir, fixed_sha: commits[1] }),
    agents: ['baseline:oracle'],
  });
  const runner = await locateTrack.open(plan.settings);
  const run = () => runner.run(plan.trials[0], { notify() {}, record() {} });
  renameSync(dir, `${dir}-away`);
  await expect(run()).rejects.toThrow('not a git repository');
  renameSync(`${dir}-away`, dir);
  expect((await run()).submitted).toEqual(['again.js']);
});
