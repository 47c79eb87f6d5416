import { cpSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { sha256 } from '../../host/index.js';
import { selectBackend } from '../../sandbox/index.js';
import { cli, git, gitRepository, scratch, writeFiles } from '../../testing/index.js';
import {
  type AuditSummary,
  evidenceMapSchema,
  outcomeLineSchema,
  REVEALING_PURPOSES,
  readInstanceView,
  summarizeAudit,
  verifyPackage,
  witnessSchema,
} from '../index.js';
import { BUILD, program, SIMPLE } from '../testing/index.js';
import { listEvidence, writeEvidenceMap } from './evidence-map.js';

let repo: ReturnType<typeof gitRepository>;
let out: string;
let summary: AuditSummary;
let evidence: string;

beforeAll(async () => {
  repo = gitRepository(SIMPLE[0], { ...SIMPLE[1], 'tests/test.c': program('put(8);') });
  out = join(scratch(), 'out');
  const done = await cli([
    'audit',
    'commit',
    '--repo',
    repo.dir,
    '--fix',
    'HEAD',
    '--build',
    BUILD,
    '--run',
    './t',
    '--timeout',
    '30',
    '--out',
    out,
    '--json',
  ]);
  expect(done.code, done.stderr).toBe(0);
  summary = done.json();
  evidence = join(out, summary.instances[0]?.evidence ?? '');
});

const json = (path: string) => JSON.parse(readFileSync(path, 'utf8'));

function copy() {
  const dir = scratch();
  cpSync(evidence, dir, { recursive: true });
  return dir;
}

async function inSandbox(dir: string, mode: 'overlay' | 'read-only', command: string) {
  const box = await (await selectBackend()).open({
    mounts: [{ source: dir, target: '/here', mode }],
    workdir: '/here',
  });
  return box.exec({ command: ['sh', '-c', command], timeoutMs: 170_000 }).finally(() => box.close());
}

test('the command, the folder and outcomes.jsonl say the same', async () => {
  expect(summary.instances).toMatchObject([
    { file: 'lib.c', function: 'put', outcome: 'confirmed', fix_sha: repo.commits[1], agent: 'static' },
  ]);
  expect(await summarizeAudit(out)).toEqual(summary);
  expect(json(join(out, 'outcomes.jsonl'))).toEqual(outcomeLineSchema.parse(summary.instances[0]));
  expect((await cli(['audit', 'verify', out, '--json'])).json().ok).toBe(true);
});

test('a view holds the lines with their counts, both logs and the checks', async () => {
  const { sides, verdict, history } = await readInstanceView(evidence);
  expect(sides.map(({ exit_code }) => exit_code)).toEqual([1, 0]);
  expect(sides[0]?.log).toContain('heap-buffer-overflow');
  expect(sides[1]?.lines.slice(1, 3)).toEqual([
    { number: 8, text: '  if (n >= 8) return -1;', hits: 1, disputed: true },
    { number: 9, text: '  char *slots = malloc(8);', hits: 0, disputed: false },
  ]);
  expect(verdict.checks).toHaveLength(7);
  expect(history).toMatchObject([
    { function_reached: true, disputed_lines_executed: true, violation_seen: true },
  ]);
});

test('only files of a revealing purpose name the outcome', () => {
  const { files } = evidenceMapSchema.parse(json(join(evidence, 'EVIDENCE_MAP.json')));
  const blind = files.filter(({ purpose }) => !REVEALING_PURPOSES.includes(purpose));
  expect(files.length - blind.length).toBe(2);
  expect(
    blind.filter(({ path }) =>
      /confirmed|label_correction/.test(readFileSync(join(evidence, path), 'latin1')),
    ),
  ).toEqual([]);
});

test('any changed byte of any file is caught, the map included', async () => {
  const dir = copy();
  const paths = [...(await listEvidence(dir)).map(({ path }) => path), 'EVIDENCE_MAP.json'];
  expect(await verifyPackage(dir)).toEqual([]);
  const flip = async (path: string, at: number, mask: number) => {
    const original = readFileSync(join(dir, path));
    writeFileSync(
      join(dir, path),
      original.map((byte, index) => (index === at % original.length ? byte ^ mask : byte)),
    );
    expect(await verifyPackage(dir)).not.toEqual([]);
    writeFileSync(join(dir, path), original);
  };
  for (const path of paths) await flip(path, 7, 1);
  await fc.assert(
    fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 255 }), (at, mask) =>
      flip('EVIDENCE_MAP.json', at, mask),
    ),
  );
});

test.each<[string, (dir: string) => unknown, RegExp]>([
  ['an added file', (dir) => writeFiles(dir, { extra: '' }), /extra is not in the map/],
  ['a removed file', (dir) => rmSync(join(dir, 'replay.sh')), /replay.sh is missing/],
  [
    'a link',
    (dir) => [
      renameSync(join(dir, 'replay.sh'), `${dir}.moved`),
      symlinkSync(`${dir}.moved`, join(dir, 'replay.sh')),
    ],
    /replay.sh has changed/,
  ],
  [
    'a lost attempt under a new map',
    (dir) => [rmSync(join(dir, 'attempts/1'), { recursive: true }), writeEvidenceMap(dir)][1],
    /lacks attempt 1/,
  ],
  [
    'a lost log under a new map',
    (dir) => [rmSync(join(dir, 'attempts/1/logs/fixed.attack.2.log')), writeEvidenceMap(dir)][1],
    /fixed.attack.2.log is missing/,
  ],
  [
    'another verdict under a new map',
    (dir) =>
      writeEvidenceMap(
        writeFiles(dir, {
          'verdict.json': JSON.stringify({ ...json(join(dir, 'verdict.json')), outcome: 'label_correction' }),
        }),
      ),
    /the evidence gives confirmed/,
  ],
])('verify fails for %s', async (_name, spoil, problem) => {
  const dir = copy();
  await spoil(dir);
  expect((await verifyPackage(dir)).join('\n')).toMatch(problem);
});

test.each([
  ['a log', '"attempts/1/logs/vulnerable.attack.1.log"'],
  ['a build log', '"attempts/1/logs/vulnerable.build.log"'],
  ["a variant's file", '"source/fixed/lib.c"'],
])('%s cannot be named outside the package', async (_name, inside) => {
  const outside = writeFiles(scratch(), { 'other.txt': 'not evidence' });
  for (const path of [join(outside, 'other.txt'), `../${basename(outside)}/other.txt`]) {
    const dir = copy();
    const attempt = readFileSync(join(dir, 'attempts/1/attempt.json'), 'utf8').replace(inside, `"${path}"`);
    writeFiles(dir, {
      'attempts/1/attempt.json': attempt,
      'history.json': JSON.stringify({ format: 1, attempts: [{ number: 1, sha256: sha256(attempt) }] }),
    });
    await writeEvidenceMap(dir);
    expect((await verifyPackage(dir)).join()).toContain('plain relative path');
    await expect(readInstanceView(dir)).rejects.toThrow('plain relative path');
  }
});

test('a view follows no link out of the package', async () => {
  const [dir, moved] = [copy(), join(scratch(), 'logs')];
  renameSync(join(dir, 'attempts/1/logs'), moved);
  symlinkSync(moved, join(dir, 'attempts/1/logs'));
  await expect(readInstanceView(dir)).rejects.toThrow('leads out of it');
});

test('a package replays from a copy with no clone and no cache, and is left as it was', async () => {
  const [dir, kept] = [copy(), scratch()];
  const done = await cli(['audit', 'replay', dir, '--out', kept, '--json'], {
    env: { VULNTRIAL_CACHE: scratch() },
  });
  expect(done.json()).toMatchObject({
    ok: true,
    packages: [{ replayed: 'confirmed', differences: [], same_binaries: true }],
  });
  expect(await verifyPackage(dir)).toEqual([]);
  expect((await listEvidence(kept)).some(({ path }) => path.endsWith('logs/vulnerable.attack.1.log'))).toBe(
    true,
  );
});

test('a replay that measures something else fails', async () => {
  const dir = writeFiles(copy(), { 'source/fixed/tests/test.c': program('put(1);') });
  await writeEvidenceMap(dir);
  const done = await cli(['audit', 'replay', dir]);
  expect(done.code).toBe(1);
  expect(done.stdout).toContain('the outcome is undecided, not confirmed');
});

test('replay.sh needs no vulntrial, and refuses to run outside a sandbox', async () => {
  expect(await inSandbox(evidence, 'read-only', 'sh replay.sh')).toMatchObject({ exitCode: 2 });
  const { exitCode, stdout } = await inSandbox(evidence, 'read-only', 'IN_SANDBOX=1 sh replay.sh');
  expect(stdout).toMatch(
    /same .*vulnerable: exit code 1 .* violation yes .*\nsame .*fixed: exit code 0 .* violation no/,
  );
  expect(exitCode).toBe(0);
});

test('the witness file alone makes a test that fails before the fix and passes after it', async () => {
  const witness = witnessSchema.parse(json(join(evidence, 'witness.json')));
  const codes = [];
  for (const revision of [witness.parent_sha, witness.fix_sha]) {
    const dir = scratch();
    git(dir, 'clone', '--quiet', witness.repo, '.');
    git(dir, 'checkout', '--quiet', revision);
    for (const [path, { base64 }] of Object.entries(witness.files))
      writeFiles(dir, { [path]: Buffer.from(base64, 'base64') });
    codes.push((await inSandbox(dir, 'overlay', `chmod +x .witness/bin/* && ${witness.test}`)).exitCode);
  }
  expect(codes).toEqual([1, 0]);
});
