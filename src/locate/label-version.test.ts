import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadCases } from '../cases/index.js';
import { caseFile } from '../cases/testing/index.js';
import { gitRepository } from '../testing/index.js';
import { readLocateRun, runLocate } from './index.js';
import { newOut } from './testing/index.js';

const PRODUCT = ['pkg/paths.py', 'pkg/test/client.py', 'pkg/testing/forms.py', 'templates/page.html'];
const changed = (text) =>
  Object.fromEntries([...PRODUCT, 'tests/helper.py'].map((path) => [path, `${text}(${path})`]));
const { dir, commits } = gitRepository(
  { ...changed('show'), 'pkg/app.py': 'from pkg.testing import forms\n' },
  changed('escape'),
);

async function labelsOfRun(outDir, options = {}) {
  const cases = await loadCases(caseFile({ id: 'one', cwe: ['CWE-79'], repo: dir, fixed_sha: commits[1] }));
  await runLocate({ cases, agents: ['baseline:oracle'], phases: ['a'], outDir, ...options });
  return (await readLocateRun(outDir)).trials.map(({ result }) => result.labels);
}

test('a new run labels the product, whatever its names suggest, and upstream keeps its rule', async () => {
  expect(await labelsOfRun(newOut())).toEqual([PRODUCT]);
  expect(await labelsOfRun(newOut(), { labels: 'upstream' })).toEqual([['pkg/paths.py']]);
});

test('a run from before the rule had versions goes on with the first', async () => {
  const outDir = newOut();
  await labelsOfRun(outDir, { labelVersion: 1 });
  const manifest = JSON.parse(readFileSync(join(outDir, 'run.json'), 'utf8'));
  delete manifest.pins.label_version;
  writeFileSync(join(outDir, 'run.json'), JSON.stringify(manifest));
  for (const repeats of [2, 3])
    expect(await labelsOfRun(outDir, { repeats })).toEqual(Array(repeats).fill(['pkg/paths.py']));
});
