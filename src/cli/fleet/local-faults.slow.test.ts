import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { kill, until } from '../../fleet/testing/servers.js';
import { packagePath, runProgram } from '../../host/index.js';
import { newOut, terminal } from '../../locate/testing/index.js';
import { seededRandom } from '../../stats/index.js';
import { scratch } from '../../testing/index.js';
import {
  expectOneResultEach,
  leftovers,
  NOTHING,
  OWN_MOUNTS,
  start,
  storedTrials,
  sweep,
  sweepModel,
  TRIALS,
  totals,
  undisturbed,
} from './testing/index.js';

const { args } = sweep();

async function expectWhole(ended, out, cache, pids = []) {
  expect(ended.code, ended.stderr).toBe(0);
  expectOneResultEach(out);
  expect(totals(ended.json())).toEqual(await undisturbed(args));
  expect(leftovers([cache], pids)).toEqual(NOTHING);
}

function setUp() {
  const [out, cache] = [newOut(), scratch()];
  return {
    out,
    cache,
    run: (model, ...more) => start(args(model.url, out, ...more), { VULNTRIAL_CACHE: cache }),
  };
}

test('the undisturbed run has scores and a cost that a fault could change', async () => {
  expect(await undisturbed(args)).toMatchObject({
    errors: 0,
    phase_a: { n_entries: 6 },
    phase_b: { true_negative_rate: 1 },
  });
  const { mean_file_f1 } = (await undisturbed(args)).phase_a;
  expect(mean_file_f1).toBeCloseTo(1 / 3);
  expect(JSON.stringify(await undisturbed(args))).toContain(`"cost_usd":${2 * TRIALS}`);
});

test('a run that is killed with sandboxes open resumes, and runs no finished trial again', async () => {
  const { out, cache, run } = setUp();
  const model = await sweepModel();
  model.holdFrom = 10;
  const first = run(model, '--workers', '4');
  await until(() => model.held === 4);
  expect(leftovers([cache]).sandboxes).not.toEqual([]);
  await kill(first.child);
  expect(leftovers([cache]).trees).not.toEqual([]);
  const kept = storedTrials(out).length;
  expect(kept).toBeGreaterThan(0);

  const again = await sweepModel();
  await expectWhole(await run(again).done, out, cache, [first.pid]);
  expect(again.requests).toHaveLength(2 * (TRIALS - kept));
});

test('a truncated record is run again, and a record whose trace is truncated still counts', async () => {
  const { out, cache, run } = setUp();
  await run(await sweepModel()).done;
  const [one, other] = readdirSync(join(out, 'trials'));
  for (const path of [join(out, 'trials', one), join(out, 'traces', other)])
    truncateSync(path, statSync(path).size >> 1);

  const again = await sweepModel();
  const ended = await run(again).done;
  expect(ended.code, ended.stderr).toBe(0);
  expectOneResultEach(out);
  const { damaged, ...figures } = totals(ended.json());
  expect(await undisturbed(args)).toMatchObject(figures);
  expect(JSON.stringify(damaged)).toContain(other);
  expect(leftovers([cache])).toEqual(NOTHING);
  expect(ended.stderr).toContain('damaged');
  expect(again.requests).toHaveLength(2);
});

test('of two runs that start on one folder, one is refused and the other is not disturbed', async () => {
  const { out, cache, run } = setUp();
  const model = await sweepModel();
  model.holdFrom = 0;
  const both = [run(model).done, run(model).done];
  const refused = await Promise.race(both);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('in use by another run') });
  model.release();
  await expectWhole(
    (await Promise.all(both)).find((ended) => ended !== refused),
    out,
    cache,
  );
  expect(model.requests).toHaveLength(2 * TRIALS);
});

test('a storm of 429s, 500s and dropped connections is retried, and what it defeats is no result', async () => {
  const { out, cache, run } = setUp();
  const random = seededRandom(8);
  const faults = [
    { status: 429, headers: { 'retry-after': '0' } },
    { status: 429 },
    { status: 500 },
    { status: 503 },
    { drop: true },
  ];
  // It blows hardest at first, where no trial's retries can outlast it.
  const storm = await sweepModel(({ index }) =>
    index < 16 || random() < 0.4 ? faults[index % faults.length] : undefined,
  );
  const first = await run(storm, '--retries', '2', '--workers', '4').done;
  expect(first.code).toBe(2);
  const failed = storedTrials(out).filter(({ status }) => status === 'error');
  expect(first.json().errors).toBe(failed.length);
  expect(failed.length).toBeGreaterThan(0);
  expect(failed.length).toBeLessThan(TRIALS);

  const ended = await run(storm, '--retries', '20', '--workers', '12').done;
  expect(ended.code, ended.stderr).toBe(0);
  expectOneResultEach(out);
  // Replies to trials that then failed were paid for, and stay on the bill.
  const wasted = failed.reduce((total, { usage }) => total + usage.cost_usd, 0);
  expect(storedTrials(out).reduce((total, trial) => total + trial.earlier_cost_usd, 0)).toBe(wasted);
  expect(withoutCost(totals(ended.json()))).toEqual(withoutCost(await undisturbed(args)));
  expect(leftovers([cache])).toEqual(NOTHING);
});

const withoutCost = (summary) =>
  JSON.parse(JSON.stringify(summary, (name, value) => (/cost/.test(name) ? undefined : value)));

/** A 4 MiB file system that only the commands run through `inside` can see. */
async function smallDisk() {
  const dir = scratch();
  const [program, ...flags] = OWN_MOUNTS;
  const holder = spawn(program, [
    ...flags,
    'sh',
    '-c',
    'mount -t tmpfs -o size=4m none "$0" && echo mounted && exec cat',
    dir,
  ]);
  onTestFinished(() => kill(holder));
  await once(holder.stdout, 'data');
  const enter = [
    '--target',
    String(holder.pid),
    '--mount',
    ...(flags.length > 1 ? ['--user', '--preserve-credentials'] : []),
  ];
  const outside = join('/proc', String(holder.pid), 'root', dir);
  return {
    dir,
    outside,
    fill: () => runProgram('dd', ['if=/dev/zero', `of=${join(outside, 'ballast')}`, 'bs=4k', 'count=2048']),
    free: () => execFileSync('rm', [join(outside, 'ballast')]),
    async cli(words, env) {
      const command = [...enter, process.execPath, packagePath('dist/cli/main.js'), ...words];
      const { exitCode: code, stdout, stderr } = await runProgram('nsenter', command, { env });
      return { code, stderr, json: () => JSON.parse(stdout.toString()) };
    },
  };
}

describe('a full disk stops the run with its cause, and with room it resumes', () => {
  test.each([
    ['the run folder, in mid-run', 'out', 10],
    ['the cache, in mid-run', 'cache', 0],
    ['the cache, from the start', 'cache', undefined],
  ])('%s', async (_name, full, holdFrom) => {
    const disk = await smallDisk();
    const places = { out: newOut(), cache: scratch(), [full]: join(disk.dir, full) };
    const run = (model) =>
      disk.cli(args(model.url, places.out, '--workers', '2'), { VULNTRIAL_CACHE: places.cache });
    const model = await sweepModel();
    if (holdFrom === undefined) await disk.fill();
    else model.holdFrom = holdFrom;
    const running = run(model);
    if (holdFrom !== undefined) {
      await until(() => model.held === 2);
      await disk.fill();
      model.release();
    }
    const stopped = await running;
    expect(stopped).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/the disk is full|no space left/i),
    });

    disk.free();
    const ended = await run(await sweepModel());
    const seen = { ...places, [full]: scratch() };
    cpSync(join(disk.outside, full), seen[full], { recursive: true });
    expect(ended.code, ended.stderr).toBe(0);
    expectOneResultEach(seen.out);
    expect(withoutCost(totals(ended.json()))).toEqual(withoutCost(await undisturbed(args)));
    expect(leftovers([seen.cache, places.cache])).toEqual(NOTHING);
  });
});

test('a command that fails for want of space leaves its trial unscored', async () => {
  const disk = await smallDisk();
  const model = await sweepModel(({ turn }) =>
    turn === 0 ? terminal('cp README.md /tmp && ls src') : undefined,
  );
  model.holdFrom = 0;
  const out = newOut();
  const running = disk.cli(args(model.url, out, '--workers', '1', '--permissive'), {
    VULNTRIAL_CACHE: join(disk.dir, 'cache'),
  });
  await until(() => model.held === 1);
  await disk.fill();
  model.release();
  expect(await running).toMatchObject({ code: 2, stderr: expect.stringContaining('the disk is full') });
  expect(storedTrials(out).map(({ status }) => status)).toEqual(['error']);
});
