import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath, sha256 } from '../../host/index.js';
import { exportVloc } from '../../locate/index.js';
import { exportCveBench } from '../../repair/index.js';
import { siteOf } from '../../report/html/site.js';
import { locateRun, repairRun, reportOf, rowsOf } from '../../report/testing/index.js';
import { cli, commit, git, scratch, startCli } from '../../testing/index.js';

test('the demo ends with a report, and its folder gives the same JSON again', async () => {
  const cwd = scratch();
  const demo = await cli(['demo', '--json'], { cwd });
  expect(demo.code, demo.stderr).toBe(0);
  expect(demo.json()).toMatchObject({ scored: 120, errors: 0 });
  expect(demo.stderr.trim().split('\n').at(-1)).toMatch(/Open file:.*vulntrial-demo\/report\.html$/);
  const page = readFileSync(join(cwd, 'vulntrial-demo/report.html'), 'utf8');
  expect(page).toContain('120 trials scored');
  expect(page.match(/trial\/vulntrial-demo\//g)).toHaveLength(120);
  expect((await cli(['report', 'vulntrial-demo', '--json'], { cwd })).stdout).toBe(demo.stdout);
}, 600_000);

test('an audit’s folder gives the JSON that it printed, and a page for each instance', async () => {
  const root = scratch();
  const repo = join(root, 'records');
  git(root, 'init', '--quiet', repo);
  for (const step of ['vulnerable', 'fix']) {
    cpSync(packagePath('examples/audit', step), repo, { recursive: true });
    commit(repo);
  }
  const dir = join(root, 'audit');
  const audit = await cli(['audit', 'commit', '--repo', repo, '--fix', 'HEAD', '--out', dir, '--json']);
  expect((await cli(['report', dir, '--json'])).stdout).toBe(audit.stdout);

  const report = await reportOf([dir]);
  const { instances, counts } = audit.json();
  expect(rowsOf(report, 'audit/outcomes', 'by-project')).toMatchObject([
    { confirmed: String(counts.confirmed) },
  ]);
  const confirmed = instances.find(({ outcome }: { outcome: string }) => outcome === 'confirmed');
  const site = siteOf(report.chapters);
  const route = `instance/audit/${confirmed.trial}/${instances.indexOf(confirmed) + 1}`;
  const page = await site.render(route);
  for (const part of [
    'class="disputed"',
    '1×',
    'AddressSanitizer',
    'Fixed side: log, exit code 0',
    'Attempt 1',
  ])
    expect(page).toContain(part);
  expect(page).not.toContain('The seven checks');
  const other = instances.findIndex(({ outcome }: { outcome: string }) => outcome !== 'confirmed');
  expect(await site.render(`instance/audit/${confirmed.trial}/${other + 1}`)).toContain('7. Patch execution');
  const open = instances.findIndex(({ outcome }: { outcome: string }) => outcome === 'undecided');
  const gaps = (await site.render(`instance/audit/${confirmed.trial}/${open + 1}`))?.match(/Missing: /g);
  expect(gaps).toHaveLength(instances[open].missing.length);

  // A package that names a log outside the run, with its history made to agree.
  const [attemptPath, historyPath] = ['attempts/1/attempt.json', 'history.json'].map((name) =>
    join(dir, confirmed.evidence, name),
  ) as [string, string];
  const attempt = readFileSync(attemptPath, 'utf8');
  const altered = attempt.replace(/"log": "[^"]*"/, '"log": "../../../../records/record.c"');
  writeFileSync(attemptPath, altered);
  writeFileSync(historyPath, readFileSync(historyPath, 'utf8').replace(sha256(attempt), sha256(altered)));
  expect(await site.render(route)).toContain('This page cannot be read');
}, 600_000);

test('an evaluation of detectors gives the JSON that it printed, and the detector table', async () => {
  const dir = scratch();
  const functions = packagePath('examples/datasets/functions.csv');
  const release = join(scratch(), 'release');
  const outcomes = packagePath('examples/datasets/outcomes.csv');
  await cli(['dataset', 'correct', functions, '--outcomes', outcomes, '--out', release]);
  const evaluated = await cli([
    'dataset',
    'evaluate',
    functions,
    '--corrected',
    release,
    '--resamples',
    '20',
    '--out',
    dir,
    '--json',
  ]);
  expect((await cli(['report', dir, '--json'])).stdout).toBe(evaluated.stdout);
  const [{ name, settings }] = evaluated.json().detectors;
  expect(rowsOf(await reportOf([dir]), 'datasets/detectors', 'detectors')[0]).toMatchObject({
    Detector: name,
    MCC: settings[0].metrics.mcc.value.toFixed(3),
  });
});

test('upstream’s result folders of two tracks make one report', async () => {
  const cwd = scratch();
  await exportVloc(
    await locateRun([{ task: 't1', files: ['a.js', 'b.js'] }], { protocol: 'upstream' }),
    join(cwd, 'vloc'),
  );
  await exportCveBench(
    await repairRun([{ task: 't1' }, { task: 't2', failure: 'no-edit' }]),
    join(cwd, 'cve'),
  );
  const { runs } = (await cli(['report', 'vloc', 'cve', '--json'], { cwd })).json();
  expect(runs).toMatchObject([
    { dir: 'vloc', track: 'locate', summary: { phase_a: { mean_file_f1: 2 / 3 } } },
    { dir: 'cve', track: 'repair', summary: { solved: 1, scored: 2 } },
  ]);
  const { stdout } = await cli(['report', 'vloc', 'cve', '--out', 'files'], { cwd });
  expect(stdout).toMatch(/^Locate: 1 task.*0\.667.*Repair: 2 tasks.*50\.0%/s);
  expect(readdirSync(join(cwd, 'files'))).toEqual(
    expect.arrayContaining(['report.md', 'locate-leaderboard.csv', 'repair-solve-rate.svg']),
  );
});

test('a folder with no results is refused with the next step', async () => {
  const root = scratch({ 'audit/sessions/one/x': '' });
  await locateRun([{ task: 't1' }], { dir: join(root, 'first') });
  await expect(reportOf([root])).rejects.toThrow('Runs lie one level down');
  await expect(reportOf([join(root, 'audit')])).rejects.toThrow('audit decide');
  await expect(reportOf([join(root, 'first/run.json')])).rejects.toThrow('is a file');
  const missing = await cli(['report', 'nowhere', '--json']);
  expect([missing.code, missing.json()]).toEqual([2, { error: 'nowhere: no such folder' }]);
});

test('view prints its address, waits for the run, refuses a port in use, and ends on Ctrl-C', async () => {
  const dir = join(scratch(), 'run');
  const { child, done } = startCli(['view', dir, '--port', '0']);
  try {
    const url = new URL(String(await once(child.stdout, 'data')));
    expect(await (await fetch(url)).text()).toContain('Waiting for the run');
    await locateRun([{ task: 't1' }], { dir });
    expect(await (await fetch(url)).text()).toContain('1 trial scored');
    expect(await cli(['view', dir, '--port', url.port])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('in use'),
    });
  } finally {
    child.kill('SIGINT');
  }
  expect((await done).code).toBe(0);
});
