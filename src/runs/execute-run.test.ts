import { existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { NO_USAGE } from '../agents/index.js';
import { StopRunError } from '../errors/index.js';
import { scratch } from '../testing/index.js';
import {
  artifactsPath,
  damageOf,
  describeDamage,
  executeRun,
  readRun,
  readTrace,
  removeTrials,
  replaceResult,
  trialId,
} from './index.js';

const key = (name, agent = 'x') => ({ case: name, agent, variant: 'v', repeat: 1 });
const stored = { name: 'toy', resultSchema: z.string() };

function run(outDir, work, { cases = ['a', 'b', 'c'], agent = 'x', pins = {}, ...controls } = {}) {
  const track = {
    ...stored,
    open: async () => ({ run: async ({ key }, context) => work(key.case, context) }),
  };
  const trials = cases.map((name) => ({ key: key(name, agent), input: null }));
  return executeRun({ track, plan: { settings: null, pins, trials }, outDir, workers: 1, ...controls });
}

const results = async (dir) =>
  (await readRun(dir, stored)).trials.map((trial) => trial.result ?? `! ${trial.error}`);
const fail = (error) => Promise.reject(error);

async function request(context, usd) {
  const release = await context.gate.enter('p', context.signal);
  await context.gate.charge(usd);
  context.record({
    type: 'assistant',
    text: '',
    calls: [],
    usage: { ...NO_USAGE, input_tokens: 1, cost_usd: usd },
  });
  release();
}

test('the next trial is prefetched while one runs, and a failed prefetch costs nothing', async () => {
  const events = [];
  const runner = {
    async prefetch({ key }) {
      events.push(`prefetch ${key.case}`);
      throw new Error('down');
    },
    async run({ key }) {
      await setTimeout(1);
      events.push(`end ${key.case}`);
      return 'done';
    },
  };
  const track = { ...stored, open: async () => runner };
  expect(await run(scratch(), undefined, { track })).toMatchObject({ scored: 3, failed: 0 });
  expect(events).toEqual(['prefetch b', 'end a', 'prefetch c', 'end b', 'end c']);
});

test('resuming keeps scored trials and retries errors', async () => {
  const dir = scratch();
  expect(await run(dir, (name) => (name === 'b' ? fail(new Error('down')) : 'first'))).toMatchObject({
    scored: 2,
    failed: 1,
  });
  expect(await results(dir)).toEqual(['first', '! down', 'first']);
  expect(await run(dir, () => 'second')).toMatchObject({ planned: 3, kept: 2, scored: 3, failed: 0 });
  expect(await results(dir)).toEqual(['first', 'second', 'first']);
  expect(readdirSync(dir).sort()).toEqual(['run.json', 'traces', 'trials']);
});

test('a trial is stored with its trace and artifacts, under a safe name', async () => {
  const dir = scratch();
  const cases = ['../../x', '..\\..\\x', 'y'.repeat(500)];
  await run(
    dir,
    async (name, context) => {
      context.record({ type: 'note', text: name });
      writeFileSync(join(await context.artifactsDir(), 'file'), name);
      return name;
    },
    { cases },
  );
  for (const name of cases) {
    const id = trialId(key(name));
    expect(id).toMatch(/^\w[\w-]{0,90}$/);
    expect(await readTrace(dir, id)).toEqual([{ type: 'note', text: name }]);
    expect(readFileSync(join(artifactsPath(dir, id), 'file'), 'utf8')).toBe(name);
  }
});

test('a trial whose record is truncated is run again', async () => {
  const dir = scratch();
  await run(dir, () => 'first');
  truncateSync(join(dir, 'trials', `${trialId(key('b'))}.json`), 10);
  expect((await readRun(dir, stored)).damaged).toEqual([key('b')]);
  await run(dir, () => 'second');
  expect(await results(dir)).toEqual(['first', 'second', 'first']);
});

test.each([
  ['truncated', (path: string) => truncateSync(path, 10)],
  ['deleted', (path: string) => rmSync(path)],
])('a trial whose trace is %s keeps its score, and the damage is named', async (_, damage) => {
  const dir = scratch();
  const id = trialId(key('b'));
  await run(dir, () => 'first');
  damage(join(dir, 'traces', `${id}.json`));
  await run(dir, () => 'second');
  expect(await results(dir)).toEqual(['first', 'first', 'first']);
  expect(describeDamage(damageOf(await readRun(dir, stored)))).toEqual([
    expect.stringContaining(`1 trace (traces/${id}.json)`),
  ]);
  expect(await readTrace(dir, id)).toEqual([{ type: 'note', text: expect.stringContaining('lost') }]);
});

describe('settings', () => {
  test('a change is refused by name, and nothing is touched', async () => {
    const dir = scratch();
    await run(dir, () => 'first', { pins: { 'agent x': { heat: 0.3 } } });
    const before = readFileSync(join(dir, 'run.json'), 'utf8');
    await expect(
      run(dir, () => 'second', { pins: { 'agent x': { heat: 1, seed: 2 } }, cases: ['d'] }),
    ).rejects.toThrow('agent x: heat was 0.3 and is now 1; agent x: seed was not set and is now 2');
    expect(readFileSync(join(dir, 'run.json'), 'utf8')).toBe(before);
  });

  test('one on which no score rests may be corrected', async () => {
    const dir = scratch();
    await run(dir, () => 'x', { pins: { all: 1 } });
    await run(dir, () => fail(new Error('down')), { agent: 'y', pins: { all: 1, 'agent y': 'typo' } });
    await expect(run(dir, () => 'y', { agent: 'y', pins: { all: 2 } })).rejects.toThrow(
      'all was 1 and is now 2',
    );
    expect(await run(dir, () => 'y', { agent: 'y', pins: { all: 1, 'agent y': 'right' } })).toMatchObject({
      scored: 3,
    });
  });

  test("another track's folder, a later format and a lost run.json are refused", async () => {
    const dir = scratch();
    await run(dir, () => 'x');
    await expect(readRun(dir, { ...stored, name: 'other' })).rejects.toThrow('holds a toy run');
    const path = join(dir, 'run.json');
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), format: 99 }));
    await expect(run(dir, () => 'x')).rejects.toThrow('from a later vulntrial');
    rmSync(path);
    await expect(run(dir, () => 'x')).rejects.toThrow('has trials but no run.json');
  });
});

describe('stopping', () => {
  test('a refused key stops the run with its message', async () => {
    const dir = scratch();
    const outcome = await run(dir, (name) => (name === 'b' ? fail(new StopRunError('bad key')) : name));
    expect(outcome).toMatchObject({ scored: 1, stopped: 'bad key' });
    expect((await readRun(dir, stored)).pending).toEqual([key('c')]);
  });

  test('an interrupt keeps finished trials, and the cost of one that was cut short', async () => {
    const dir = scratch();
    const controller = new AbortController();
    const work = async (name, context) => {
      await request(context, 1);
      if (name === 'b') controller.abort(new Error('interrupted'));
      context.signal.throwIfAborted();
      return name;
    };
    expect(await run(dir, work, { signal: controller.signal })).toMatchObject({
      scored: 1,
      stopped: 'interrupted',
      costUsd: 2,
    });
    expect(await run(dir, work)).toMatchObject({ scored: 3, costUsd: 4 });
    expect(await run(dir, work)).toMatchObject({ kept: 3, costUsd: 4 });
  });

  test('the cost limit holds across commands', async () => {
    const dir = scratch();
    const work = (name, context) => request(context, 1).then(() => name);
    for (const _ of [1, 2]) {
      expect(await run(dir, work, { limits: { maxCostUsd: 2 } })).toMatchObject({
        scored: 2,
        costUsd: 2,
        stopped: expect.stringContaining('--max-cost'),
      });
    }
    expect(await run(dir, work, { limits: { maxCostUsd: 3 } })).toMatchObject({ scored: 3 });
  });
});

test('workers and provider places are used and not exceeded', async () => {
  const now = { trials: 0, requests: 0 };
  const most = { ...now };
  const during = async (name, work) => {
    most[name] = Math.max(most[name], ++now[name]);
    await work();
    now[name] -= 1;
    return 'x';
  };
  const work = (_, { gate, signal }) =>
    during('trials', async () => {
      const release = await gate.enter('p', signal);
      await during('requests', () => setTimeout(5)).finally(release);
    });
  await run(scratch(), work, {
    cases: [...'abcdefghijkl'],
    workers: 5,
    limits: { concurrency: { p: 2, '*': 1 } },
  });
  expect(most).toEqual({ trials: 5, requests: 2 });
});

test('a second run on one folder is refused while the first goes on', async () => {
  const dir = scratch();
  await run(
    dir,
    async (name) => {
      await expect(run(dir, () => 'second')).rejects.toThrow('is in use by another run');
      return name;
    },
    { cases: ['a'] },
  );
  expect(await results(dir)).toEqual(['a']);
});

test('trials can be scored again, and removed', async () => {
  const dir = scratch();
  await run(dir, async (name, context) => (await context.artifactsDir()) && name);
  await replaceResult(dir, (await readRun(dir, stored)).trials[0], 'again');
  expect(await removeTrials(dir, (trial) => trial.case === 'b')).toBe(1);
  expect(await results(dir)).toEqual(['again', 'c']);
  expect([(await readRun(dir, stored)).pending, existsSync(artifactsPath(dir, trialId(key('b'))))]).toEqual([
    [],
    false,
  ]);
});
