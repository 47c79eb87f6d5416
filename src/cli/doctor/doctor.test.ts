import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../host/index.js';
import { newOut, traversalCase } from '../../locate/testing/index.js';
import { cli, scratch } from '../../testing/index.js';

const onlyGit = scratch();
symlinkSync(findProgram('git'), join(onlyGit, 'git'));

test('says what limits a sandbox, and never shows a key', async () => {
  const { code, stdout } = await cli(['doctor'], { env: { OPENAI_API_KEY: 'sk-secret' } });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/ok +bubblewrap .*(cgroup|watchdog)/)]);
  expect(stdout).toMatch(/ok +OPENAI_API_KEY +set/);
  expect(stdout).not.toContain('sk-secret');
});

test('names what is missing and how to get it', async () => {
  const { code, json } = await cli(['doctor', '--json'], { env: { PATH: onlyGit } });
  const missing = json().checks.filter(({ ok, required }) => required && !ok);
  expect([code, missing]).toMatchObject([
    1,
    [
      { name: 'bubblewrap', remedy: expect.stringMatching(/install.*bubblewrap/i) },
      { name: 'rg', remedy: expect.stringContaining('install ripgrep') },
    ],
  ]);
});

test('with no sandbox, a model is refused and the built-in agents still run', async () => {
  const locate = (...flags) =>
    cli(['locate', '--cases', traversalCase().file, '--out', newOut(), ...flags], { env: { PATH: onlyGit } });
  const model = await locate('--agent', 'compatible:m', '--api-base', 'http://127.0.0.1:1/v1');
  expect([model.code, model.stderr]).toEqual([2, expect.stringMatching(/install.*bubblewrap/i)]);
  expect((await locate('--agent', 'static', 'baseline:bm25')).code).toBe(0);
});
