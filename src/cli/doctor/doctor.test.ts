import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startModelServer } from '../../agents/testing/model-server.js';
import { findProgram } from '../../host/index.js';
import { newOut, traversalCase } from '../../locate/testing/index.js';
import { cli, scratch } from '../../testing/index.js';
import { kernelCheck } from './kernel-check.js';

const onlyGit = scratch();
symlinkSync(findProgram('git'), join(onlyGit, 'git'));

test('says what limits a sandbox, and never shows a key', async () => {
  const { code, stdout } = await cli(['doctor'], { env: { OPENAI_API_KEY: 'sk-secret' } });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/ok +bubblewrap .*(cgroup|watchdog)/)]);
  expect(stdout).toMatch(/ok +OPENAI_API_KEY +set/);
  expect(stdout).not.toContain('sk-secret');
});

test('says what an audit of Linux needs', () => {
  vi.stubEnv('PATH', onlyGit);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(kernelCheck()).toMatchObject({
    ok: false,
    required: false,
    detail: expect.stringContaining('qemu-system-x86_64'),
    remedy: expect.stringContaining('apt-get install qemu-system-x86 flex'),
  });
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

test('--agent makes one request for each model, and says what is wrong with it', async () => {
  const replies = {
    good: { calls: [{ name: 'ping', arguments: { text: 'hello' } }] },
    prose: { text: 'Hello.' },
    unparsed: { text: '<tool_call>{"name": "ping"}</tool_call>' },
    wrong: { calls: [{ name: 'pong' }] },
    locked: { status: 401, body: { error: { message: 'Wrong key sk-0123456789abcdef' } } },
    down: { status: 500 },
  };
  const server = await startModelServer(({ body }) => replies[body.model]);
  onTestFinished(() => server.close());
  const agents = Object.keys(replies).map((model) => `compatible:${model}`);
  const { code, json } = await cli(
    [
      'doctor',
      '--json',
      '--api-base',
      `compatible=${server.url}`,
      '--agent',
      ...agents,
      'bedrock:m',
      'static',
    ],
    { env: { COMPATIBLE_API_KEY: 'sk-0123456789abcdef' } },
  );
  const said = (ok, words) => ({ ok, detail: expect.stringContaining(words) });
  expect(json().checks.slice(-8)).toMatchObject([
    said(true, '100 tokens in and 10 out; it has no price'),
    said(false, 'no tool call'),
    said(false, '--tool-call-parser'),
    said(false, 'no tool "pong"'),
    said(false, 'HTTP 401: Wrong key [redacted]'),
    said(false, 'HTTP 500'),
    said(false, 'Set AWS_REGION'),
    said(true, 'no request'),
  ]);
  expect([code, server.requests.length]).toEqual([1, 6]);
});
