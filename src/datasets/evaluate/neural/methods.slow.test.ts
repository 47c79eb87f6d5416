import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it, vi } from 'vitest';
import { packagePath } from '../../../host/index.js';
import { seededRandom } from '../../../stats/index.js';
import { scratch } from '../../../testing/index.js';
import { type EvaluateOptions, evaluateDetectors } from '../../index.js';
import { keepDetectorTools } from '../../testing/detector-tools.js';
import { file, jsonl, readJsonl } from '../../testing/tables.js';

const SMALL = 'layers=1,frozen_layers=1,batch_size=8,learning_rate=5e-4';
const LINEVUL = `linevul:model=distilbert/distilroberta-base,${SMALL},max_tokens=48,epochs=3`;
const CODET5 = `codet5:model=google-t5/t5-small,${SMALL},epochs=3`;
const SMALL_GRAPH = 'hidden=32,batch_size=16,learning_rate=3e-3,epochs=16';
const FILLER = ['s->calls++;', 'touch(s);', 's->seen += n;', 'flush(s);', 'n--;', 'trace(n);'];

beforeAll(() => {
  keepDetectorTools();
  vi.stubEnv('OMP_NUM_THREADS', '1');
});

/** Pairs of a faulty and a sound function, which share their name and filler, and so their split. */
function dataset(pairs: number, sides: (filler: () => string) => [string[], string[]], extra: object[] = []) {
  const random = seededRandom(1);
  const filler = () => FILLER[Math.floor(random() * FILLER.length)];
  const rows = Array.from({ length: pairs }, (_, pair) =>
    sides(filler).map((lines, side) => ({
      idx: 2 * pair + side,
      func: `int f${pair}(struct s *s, int n)\n{\n${lines.join('\n')}\n}`,
      target: 1 - side,
      split: ['test', 'valid'][pair % 5] ?? 'train',
    })),
  );
  return [file('functions.jsonl', jsonl([...rows.flat(), ...extra]))];
}

const unboundedCall = (extra: object[] = []) =>
  dataset(
    50,
    (filler) => {
      const [before, after] = [filler(), filler()];
      return [
        [before, 'gets(buf);', '', after],
        [before, 'read_line(buf, n);', '', after],
      ];
    },
    extra,
  );

async function evaluate(options: EvaluateOptions) {
  const { detectors } = await evaluateDetectors({ seeds: 1, resamples: 10, ...options });
  const aurocs = detectors.map(({ name, settings: [{ metrics }] }) => [name, metrics.auroc.value]);
  console.log(aurocs);
  return { detectors, auroc: Object.fromEntries(aurocs) };
}

const scoresOf = (out: string, name: string, seed = 1) =>
  readJsonl(join(out, 'detectors', name, `O-seed-${seed}`, 'scores.jsonl'));

it('DeepDFA beats tokens where only the order of a definition and its use differs', async () => {
  const files = dataset(100, (filler) => {
    const [define, use] = ['p = lookup(s);', 'total = p->length;'];
    const [before, between, after] = [filler(), filler(), filler()];
    const around = (first: string, second: string) => [
      'struct item *p;',
      before,
      first,
      between,
      second,
      after,
    ];
    return [around(use, define), around(define, use)];
  });
  const out = scratch();
  const detectors = ['tokens', 'deepdfa:batch_size=16,epochs=10'];
  const { auroc } = await evaluate({ files, detectors, seeds: 2, out });
  expect(auroc.tokens).toBeLessThan(0.6);
  expect(auroc.deepdfa).toBeGreaterThan(0.95);
  expect(scoresOf(out, 'deepdfa', 2)).not.toEqual(scoresOf(out, 'deepdfa'));
});

it('Devign and ReVeal learn whether a check guards a copy, and leave out what has no graph', async () => {
  const noGraph = ['train', 'test'].map((split, n) => ({
    idx: 900 + n,
    func: `prose ${n}`,
    target: 0,
    split,
  }));
  const files = dataset(
    100,
    (filler) => {
      const [first, second, third] = [filler(), filler(), filler()];
      const [check, copy] = ['if (n < s->size) {', 'memcpy(s->buf, s->in, n);'];
      return [
        [check, first, second, '}', third, copy],
        [check, first, copy, second, '}', third],
      ].map((lines) => [...lines, 'return 0;']) as [string[], string[]];
    },
    noGraph,
  );
  const [out, again, reveal] = [scratch(), scratch(), `reveal:${SMALL_GRAPH}`];
  const { auroc, detectors } = await evaluate({
    files,
    detectors: ['tokens', `devign:${SMALL_GRAPH}`, reveal],
    out,
  });
  expect(auroc.tokens).toBeLessThan(0.6);
  expect(auroc.devign).toBeGreaterThan(0.9);
  expect(auroc.reveal).toBeGreaterThan(0.9);
  expect(detectors.map(({ unscored }) => unscored)).toEqual([0, 1, 1]);

  // ReVeal draws the most: token vectors, the network, SMOTE and triplets.
  await evaluate({ files, detectors: [reveal], out: again });
  expect(scoresOf(again, 'reveal')).toEqual(scoresOf(out, 'reveal'));
});

it('CodeT5 learns an unbounded call', async () => {
  const { auroc } = await evaluate({ files: unboundedCall(), detectors: [CODET5] });
  expect(auroc.codet5).toBeGreaterThan(0.95);
});

it('LineVul learns it too, scores lines, and gives the same scores after an interruption', async () => {
  const long = { idx: 900, func: `int f()\n{\n${'touch(s);\n'.repeat(40)}}`, target: 0, split: 'test' };
  const [files, whole, broken] = [unboundedCall([long]), scratch(), scratch()];
  const stored = (out: string, name: string) => join(out, 'detectors/linevul/O-seed-1', name);
  const { auroc, detectors } = await evaluate({ files, detectors: [LINEVUL], out: whole });
  expect(auroc.linevul).toBeGreaterThan(0.95);
  expect(detectors[0].threshold).toBe(0.5);
  const scored = readJsonl(stored(whole, 'lines.jsonl')).map(({ lines }) =>
    lines.map((score: number | null) => (score === null ? '-' : score > 0 && '+')).join(''),
  );
  expect(scored[0]).toBe('++++-++');
  expect(scored.at(-1)).toMatch(/^\+{8,14}-{29,35}$/);

  const command = ['dataset', 'evaluate', ...files, '--detector', LINEVUL, '--seeds', '1', '--out', broken];
  const child = spawn('node', [packagePath('dist/cli/main.js'), ...command], {
    detached: true,
    stdio: 'ignore',
  });
  const closed = once(child, 'close');
  const patiently = { timeout: 120_000, interval: 20 };
  await vi.waitFor(
    () => expect(readFileSync(stored(broken, 'train.log'), 'utf8')).toContain('epoch 1'),
    patiently,
  );
  process.kill(-(child.pid as number), 'SIGINT');
  await closed;
  await vi.waitUntil(() => existsSync(stored(broken, 'model/model.checkpoint')), patiently);

  const stages: string[] = [];
  await evaluate({ files, detectors: [LINEVUL], out: broken, onProgress: ({ stage }) => stages.push(stage) });
  expect(stages.join()).toMatch(/resumes after step [1-9]/);
  expect(scoresOf(broken, 'linevul')).toEqual(scoresOf(whole, 'linevul'));
});
