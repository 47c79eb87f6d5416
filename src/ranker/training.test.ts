import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { packagePath, runProgram } from '../host/index.js';
import { gitRepository, scratch } from '../testing/index.js';

const train = (...args: string[]) =>
  runProgram(process.execPath, [packagePath('training/train.mjs'), '--no-wider', '--no-held-out', ...args]);

const filler = (lines: number) =>
  Array.from({ length: lines }, (_, at) => `total = total + ${at}\n`).join('');

/** A project whose fix is in a small file with a sink, among larger ones. */
function caseOf(number: number) {
  const files = Object.fromEntries([1, 2, 3, 4].map((at) => [`part${at}.py`, filler(20 * at + number)]));
  const { dir, commits } = gitRepository(
    { ...files, 'part0.py': `def go(name):\n    os.system(name)\n${filler(number)}` },
    { 'part0.py': `def go(name):\n    os.system(shlex.quote(name))\n${filler(number)}` },
  );
  return {
    id: `case-${number}`,
    repo: dir,
    cwe: ['CWE-78'],
    ecosystem: 'pypi',
    fixed_sha: commits[1],
    files: ['part0.py'],
  };
}

it('learns from cases, the same way twice, and reports beside the baseline', async () => {
  const cases = Array.from({ length: 16 }, (_, number) => JSON.stringify(caseOf(number)));
  const dir = scratch({ 'cases.jsonl': cases.join('\n'), 'exclude.txt': 'some/other\n' });
  const inputs = ['--cases', join(dir, 'cases.jsonl'), '--exclude', join(dir, 'exclude.txt')];
  const first = await train(...inputs, '--out', join(dir, 'a.json'), '--results', join(dir, 'results.json'));
  expect(first.exitCode, first.stderr.toString()).toBe(0);
  expect(first.stdout.toString()).toMatch(/\| development \| 16 \| .* \| 0\.000 \|/);
  for (const { ranked, confidence, patchedConfidence } of JSON.parse(
    readFileSync(join(dir, 'results.json'), 'utf8'),
  )) {
    expect(ranked[0][0]).toBe('part0.py');
    expect(patchedConfidence).toBeLessThan(confidence);
  }
  await train(...inputs, '--out', join(dir, 'b.json'), '--no-ablation');
  expect(readFileSync(join(dir, 'b.json'), 'utf8')).toBe(readFileSync(join(dir, 'a.json'), 'utf8'));
});

it.each(['Owner/Kept', 'fork/kept', 'moved/node-kept', 'minimistjs/minimist'])(
  'refuses to train on %s',
  async (project) => {
    const line = {
      id: 'x',
      repo: `https://github.com/${project}`,
      cwe: ['CWE-22'],
      fixed_sha: 'a'.repeat(40),
      files: ['a.js'],
    };
    const dir = scratch({ 'cases.jsonl': JSON.stringify(line), 'exclude.txt': '\ufeffowner/KEPT\r\n\r\n' });
    const { exitCode, stderr } = await train(
      '--cases',
      join(dir, 'cases.jsonl'),
      '--exclude',
      join(dir, 'exclude.txt'),
      '--offline',
    );
    expect([exitCode, stderr.toString()]).toEqual([
      2,
      expect.stringMatching(/cases\.jsonl.*kept for evaluation/),
    ]);
  },
);

it('finds the minimum of a known function', async () => {
  const { minimize } = await import(pathToFileURL(packagePath('training/minimize.mjs')).href);
  const loss = ([x = 0, y = 0]: number[], gradient: [number, number]) => {
    gradient[0] += 2 * (x - 3);
    gradient[1] += 20 * (y + 1);
    return (x - 3) ** 2 + 10 * (y + 1) ** 2;
  };
  expect([...minimize(loss, { size: 2, penalty: 2, steps: 20 })]).toEqual([
    expect.closeTo(1.5),
    expect.closeTo(-10 / 11),
  ]);
});
