import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { expect, test } from 'vitest';
import { csv, readJsonl } from '../../datasets/testing/tables.js';
import { packagePath, sha256 } from '../../host/index.js';
import { cli, scratch, writeFiles } from '../../testing/index.js';
import { RULES_EDITION } from '../model/verdict.js';
import { writeEvidenceMap } from './evidence-map.js';
import { verifyPackage } from './verify.js';
import { readInstanceView } from './view.js';

function storedAudit() {
  const cwd = scratch();
  extract({ file: packagePath('fixtures/stored/1/audit.tar.gz'), cwd, sync: true });
  const lines = readJsonl(join(cwd, 'audit/outcomes.jsonl'));
  const rows = lines.map(({ instance }, at) => ({ id: instance, func: `int f${at}() {}`, target: 1 }));
  writeFiles(cwd, { 'set.csv': csv(rows) });
  return { cwd, corrected: join(cwd, 'audit', lines[2].evidence) };
}

/** Turns the stored correction into one that rests on a guard which rejected the attack, as rules 1 allowed. */
async function restOnAGuard(dir: string) {
  const read = (name: string) => JSON.parse(readFileSync(join(dir, name), 'utf8'));
  const [binding, attempt] = [read('binding.json'), read('attempts/1/attempt.json')];
  const bound = binding.functions.find(({ name }) => name === 'record_parse');
  Object.assign(bound.changes[0], { kind: 'guard', rejects_on: 'true' });
  for (const { variant, coverage } of attempt.runs)
    if (variant === 'fixed') coverage?.[bound.id].branches.push({ line: 25, true: 1, false: 0 });
  const text = JSON.stringify(attempt);
  writeFiles(dir, {
    'binding.json': JSON.stringify(binding),
    'attempts/1/attempt.json': text,
    'history.json': JSON.stringify({ format: 1, attempts: [{ number: 1, sha256: sha256(text) }] }),
  });
  await writeEvidenceMap(dir);
}

async function correct(cwd: string, outcomes: string) {
  const args = ['example-records=set.csv', '--outcomes', outcomes, '--out', 'release', '--json'];
  const run = await cli(['dataset', 'correct', ...args], { cwd });
  expect(run.code, run.stderr).toBe(0);
  const changes = readJsonl(join(cwd, 'release/rows.jsonl')).map(({ change }) => change);
  return { change: changes[2], warnings: run.json().warnings.join() };
}

test("a stored correction that today's rules reach too still relabels", async () => {
  const { cwd, corrected } = storedAudit();
  expect((await readInstanceView(corrected)).today).toBeUndefined();
  expect(await correct(cwd, 'audit')).toEqual({ change: 'label_noise_corrected', warnings: '' });
});

test('one that they reject verifies, is shown beside their verdict, and relabels nothing', async () => {
  const { cwd, corrected } = storedAudit();
  await restOnAGuard(corrected);
  const today = { outcome: 'undecided', missing: [expect.stringContaining('speaks for the label')] };
  expect(await readInstanceView(corrected)).toMatchObject({
    verdict: { outcome: 'label_correction' },
    today,
  });
  const verified = await cli(['audit', 'verify', corrected, '--json']);
  expect(verified.json()).toMatchObject({ ok: true, packages: [{ today }] });
  expect((await cli(['audit', 'verify', corrected])).stdout).toContain("Today's rules give undecided");
  expect((await cli(['report', 'audit'], { cwd })).stdout).toContain("Today's rules give undecided");
  expect(await correct(cwd, 'audit')).toEqual({
    change: 'removed_no_dynamic_verdict',
    warnings: expect.stringContaining("today's rules reject"),
  });
});

test.each([
  [{ outcome: 'undecided', rules: 2 }, true],
  [{ outcome: 'undecided', rules: RULES_EDITION }, false],
  [{ outcome: 'confirmed', rules: 2 }, false],
])("a package that today's rules correct, stored as %j, verifies: %s", async (stored, ok) => {
  const { corrected } = storedAudit();
  const verdict = JSON.parse(readFileSync(join(corrected, 'verdict.json'), 'utf8'));
  writeFiles(corrected, { 'verdict.json': JSON.stringify({ ...verdict, ...stored }) });
  await writeEvidenceMap(corrected);
  expect((await verifyPackage(corrected)).length === 0).toBe(ok);
});

test('a stored correction that was taken away from its package relabels nothing', async () => {
  const { cwd } = storedAudit();
  renameSync(join(cwd, 'audit/outcomes.jsonl'), join(cwd, 'copied.jsonl'));
  expect((await correct(cwd, 'copied.jsonl')).change).toBe('removed_no_dynamic_verdict');
});

test('an edit that earlier rules took for logging is classified again', async () => {
  const { corrected } = storedAudit();
  const fixed = readFileSync(join(corrected, 'source/fixed/record.c'), 'utf8');
  writeFiles(corrected, { 'source/fixed/record.c': fixed.replace(/fprintf\(stderr, .*/, 'size--;') });
  expect((await readInstanceView(corrected)).today?.outcome).toBe('undecided');
});
