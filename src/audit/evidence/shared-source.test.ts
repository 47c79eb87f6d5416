import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { extract } from 'tar';
import { beforeAll, expect, test } from 'vitest';
import { filesIn, packagePath, sha256 } from '../../host/index.js';
import { executeRun } from '../../runs/index.js';
import { cli, gitRepository, scratch } from '../../testing/index.js';
import {
  auditTrack,
  exportPackage,
  planAudit,
  replayPackage,
  runAudit,
  summarizeAudit,
  verifyPackage,
} from '../index.js';
import { versions } from '../testing/index.js';
import { ARCHIVE, writeParentTree } from './parent-tree.js';
import { partsOf } from './tree-parts.js';

const settings = { static: { property: 'Only the owner is admitted.', timeoutSeconds: 30 } };
const noise = (seed) => Array.from({ length: 100 }, (_, line) => sha256(`${seed} ${line}`)).join('\n');
const bulk = Object.fromEntries(Array.from({ length: 120 }, (_, at) => [`data/${at}.txt`, noise(at)]));
const [open, shut] = versions('def admits(user):\n    return «bool(user)|user == "owner"»\n');
const testOf = (name, user = 'guest') => `import ${name}\nassert not ${name}.admits("${user}")\n`;

let out: string;
let packages: string[];
let repo: ReturnType<typeof gitRepository>;

beforeAll(async () => {
  repo = gitRepository(
    { ...bulk, 'door.py': open, 'gate.py': open },
    { 'door.py': shut, 'tests/test_door.py': testOf('door') },
    { 'gate.py': shut, 'tests/test_a.py': testOf('gate', ''), 'tests/test_b.py': testOf('gate') },
  );
  const lines = [1, 2].map((at) =>
    JSON.stringify({ instance: at, repo: repo.dir, fix_sha: repo.commits[at], function: 'admits' }),
  );
  const instances = join(scratch({ 'all.jsonl': lines.join('\n') }), 'all.jsonl');
  out = scratch();
  const summary = await runAudit({ instances, outDir: out, ...settings });
  expect(summary.counts.confirmed).toBe(2);
  packages = summary.instances.map(({ evidence }) => join(out, evidence));
});

const partsIn = (dir) => JSON.parse(readFileSync(join(dir, 'source/parent.json'), 'utf8')).parts;

test('neighbouring commits store their common files once', async () => {
  const [first, second] = packages.map(partsIn);
  expect(first.length).toBeGreaterThan(8);
  expect(second.filter((part) => !first.includes(part))).toHaveLength(1);
  expect(await filesIn(join(out, 'shared'))).toEqual([...new Set([...first, ...second])].sort());
  expect(packages.filter((dir) => existsSync(join(dir, ARCHIVE)))).toEqual([]);
  expect(existsSync(join(out, 'unfinished'))).toBe(false);
  expect((await cli(['audit', 'verify', out])).code).toBe(0);
});

test('an export has the same digest, and replays by itself', async () => {
  const whole = join(scratch(), 'whole');
  expect((await cli(['audit', 'export', packages[0], '--out', whole])).code).toBe(0);
  const { instances } = await summarizeAudit(out);
  expect(await verifyPackage(whole, instances[0].evidence_sha256)).toEqual([]);
  expect(await replayPackage(whole)).toMatchObject({ replayed: 'confirmed', differences: [] });
  await expect(exportPackage(packages[0], whole)).rejects.toThrow('is in the way');
});

test('a bare copy says how to export, and a changed part fails every package that has it', async () => {
  const bare = join(scratch(), 'a/b/c');
  cpSync(packages[0], bare, { recursive: true });
  expect((await verifyPackage(bare)).join()).toContain('audit export');
  const copy = scratch();
  cpSync(out, copy, { recursive: true });
  writeFileSync(join(copy, 'shared', partsIn(packages[0])[0]), 'other');
  for (const dir of packages)
    expect((await verifyPackage(dir.replace(out, copy))).join()).toContain('is missing or has changed');
});

test("a reviewer's packet holds the whole source", async () => {
  const dir = join(scratch(), 'review');
  const done = await cli(['dataset', 'review', 'sample', out, '--out', dir]);
  expect(done.code, done.stderr).toBe(0);
  expect((await filesIn(dir)).some((path) => path.endsWith(ARCHIVE))).toBe(true);
});

test('a trial without the run folder, as on a worker, sends its parts along', async () => {
  const track = {
    ...auditTrack,
    async open(given) {
      const runner = await auditTrack.open(given);
      return { run: (trial, context) => runner.run(trial, { ...context, outDir: undefined }) };
    },
  };
  const outDir = scratch();
  const plan = planAudit([{ repo: repo.dir, fix: repo.commits[1] }], ['static'], settings);
  await executeRun({ track, plan, outDir });
  const [{ evidence }] = (await summarizeAudit(outDir)).instances;
  expect(await verifyPackage(join(outDir, evidence))).toEqual([]);
  expect(await filesIn(join(outDir, 'shared'))).toEqual(partsIn(packages[0]).sort());
  expect(existsSync(join(outDir, evidence, '../shared'))).toBe(false);
});

test('an interrupted commit goes on from its attempts', async () => {
  const options = { repo: repo.dir, fix: repo.commits[2], outDir: scratch(), ...settings };
  const stop = new AbortController();
  const onStage = (_key, stage) => stage?.includes('attempt 2') && stop.abort(new Error('interrupted'));
  expect((await runAudit(options, { signal: stop.signal, onStage })).pending).toBe(1);
  const stages = [];
  const { instances } = await runAudit(options, { onStage: (_key, stage) => stages.push(stage) });
  expect(stages.join()).toContain('attempt 2');
  expect(stages.join()).not.toContain('attempt 1');
  expect(instances).toMatchObject([{ outcome: 'confirmed' }]);
  const history = readFileSync(join(options.outDir, instances[0].evidence, 'history.json'), 'utf8');
  expect(JSON.parse(history).attempts).toHaveLength(2);
});

test('the stored run with shared source verifies and replays', async () => {
  const cwd = scratch();
  extract({ file: packagePath('fixtures/stored/shared-source/audit.tar.gz'), cwd, sync: true });
  expect((await cli(['audit', 'verify', 'audit'], { cwd })).code).toBe(0);
  expect((await cli(['audit', 'replay', 'audit'], { cwd })).stdout).toContain('replays as confirmed');
});

test('joined parts are an archive that tar reads, with long names, links and modes', async () => {
  const long = `${'földer/'.repeat(30)}${'n'.repeat(120)}`;
  const dir = scratch({ [long]: 'far', empty: '', 'run.sh': 'x'.repeat(512) });
  spawnSync('ln', ['-s', long, join(dir, 'link')]);
  const modes = { [long]: 'file', empty: 'file', link: 'symlink', 'run.sh': 'executable' };
  const files = Object.entries(modes).map(([path, mode]) => ({ path, mode, id: path, size: 70_000 }));
  const record = scratch();
  await writeParentTree(record, { dir, files }, false);
  const [ours, theirs] = [scratch(), scratch()];
  await extract({ file: join(record, ARCHIVE), cwd: ours, strict: true });
  expect(spawnSync('tar', ['-xzf', join(record, ARCHIVE), '-C', theirs]).status).toBe(0);
  for (const tree of [ours, theirs]) {
    expect([readlinkSync(join(tree, 'link')), readFileSync(join(tree, long), 'utf8')]).toEqual([long, 'far']);
    expect([statSync(join(tree, 'run.sh')).mode & 0o100, statSync(join(tree, 'empty')).size]).toEqual([
      0o100, 0,
    ]);
  }
});

test('every file is in one part, and one file more changes at most two', () => {
  const file = fc.record({ path: fc.string({ minLength: 1 }), size: fc.nat(40_000) });
  const tree = fc.uniqueArray(file, { selector: ({ path }) => path, minLength: 1, maxLength: 60 });
  fc.assert(
    fc.property(tree, fc.nat(), (files, at) => {
      expect(partsOf(files).flat()).toEqual(files);
      const before = partsOf(files.toSpliced(at % files.length, 1)).map((part) => JSON.stringify(part));
      expect(partsOf(files).filter((part) => !before.includes(JSON.stringify(part))).length).toBeLessThan(3);
    }),
    { seed: 1 },
  );
});
