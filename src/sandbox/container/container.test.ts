import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { programOutput, runProgram } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { resolveLimits } from '../limits/limits.js';
import { NAME_PREFIX } from '../owner-name.js';
import { conformance, limitConformance } from '../testing/conformance/index.js';
import { podmanBackend, podmanChoice, TEST_IMAGE } from '../testing/index.js';
import { shellSandbox } from '../testing/shell-sandbox.js';
import { runArguments } from './arguments.js';
import { parseEngineInfo } from './engine.js';

const choice = podmanChoice();

conformance(choice);
describe('limits by the engine', () => limitConformance(choice));
describe('limits by the watchdog', () => limitConformance({ ...choice, limitedBy: 'watchdog' }));

test('builds an image, and runs it with its own environment but not its entry point', async () => {
  const context = scratch({
    Dockerfile: `FROM ${TEST_IMAGE}\nARG WORD\nENV WORD=$WORD\nCOPY note /note\nUSER nobody\nENTRYPOINT ["false"]\n`,
    Broken: `FROM ${TEST_IMAGE}\nCOPY missing /\n`,
    note: 'copied',
  });
  const backend = await podmanBackend();
  const request = {
    context,
    tag: `localhost/vulntrial-test-build:${process.pid}`,
    buildArgs: { WORD: 'a b' },
  };
  const image = await backend.buildImage?.({ ...request, dockerfile: join(context, 'Dockerfile') });
  onTestFinished(async () => void (await runProgram('podman', ['rmi', request.tag])));
  expect(image).toMatch(/^[0-9a-f]{64}$/);
  const { sh } = await shellSandbox(choice, { image, toolchains: ['not-on-this-host'] });
  expect((await sh('echo $WORD; cat /note')).stdout).toBe('a b\ncopied');
  await expect(backend.buildImage?.({ ...request, dockerfile: join(context, 'Broken') })).rejects.toThrow(
    /Broken did not build[\s\S]*missing/,
  );
});

test('an image that cannot be had is a set-up error', async () => {
  const open = (await podmanBackend()).open({ mounts: [], workdir: '/', image: 'Not An Image' });
  await expect(open).rejects.toMatchObject({ name: 'SetupError', message: /Not An Image.*--image/ });
});

test('the tests above left no container, and no mark of running out of memory', async () => {
  expect(existsSync('oom')).toBe(false);
  const names = await programOutput('podman', ['ps', '--all', '--format={{.Names}}']);
  expect(names).not.toContain(`${NAME_PREFIX}${process.pid}-`);
});

test('Docker’s description of itself decides the options', () => {
  const info = { ServerVersion: '28.2.2', NCPU: 2, MemoryLimit: true, PidsLimit: true, CpuCfsQuota: true };
  const engine = parseEngineInfo('docker', JSON.stringify({ ...info, SecurityOptions: ['name=rootless'] }));
  expect(engine).toMatchObject({ name: 'docker', rootless: true, cgroups: true });
  const container = {
    name: 'a',
    image: 'b',
    user: '0:0',
    mounts: [],
    network: false,
    limits: resolveLimits({ cpus: 8 }),
  };
  expect(runArguments(engine, container)).toEqual(expect.arrayContaining(['--cpus=2', '--env=https_proxy=']));
  expect(runArguments(engine, container)).not.toContain('--http-proxy=false');
  expect(parseEngineInfo('docker', JSON.stringify({ ...info, PidsLimit: false })).cgroups).toBe(false);
  expect(() => parseEngineInfo('docker', JSON.stringify({ ...info, ServerVersion: '' }))).toThrow(
    'did not answer',
  );
});
