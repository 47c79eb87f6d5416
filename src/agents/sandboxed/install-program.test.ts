import { chmodSync, existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { scratch } from '../../testing/index.js';
import { parseAgentSpec, type SandboxedSpec } from '../agent-spec.js';
import { createToolAgent } from '../create-tool-agent.js';
import { diagnoseSandboxedAgent } from './diagnose.js';
import { installationOf, installProgram } from './install-program.js';

const codex = parseAgentSpec('codex:m') as SandboxedSpec;

function withNpm(script: string) {
  const dir = scratch({ npm: `#!/bin/sh\n${script}\n` });
  chmodSync(join(dir, 'npm'), 0o755);
  vi.stubEnv('PATH', `${dir}${delimiter}${process.env.PATH}`);
}

afterEach(() => vi.unstubAllEnvs());

test.each([
  [
    'for last; do :; done; echo other >"$last/codex.tgz"',
    'is not the one that this version of vulntrial pins',
  ],
  ['echo no route >&2; exit 1', 'no route'],
])('nothing is installed when npm does `%s`', async (script, cause) => {
  withNpm(script);
  await expect(installProgram('codex')).rejects.toThrow(cause);
  expect(existsSync(installationOf('codex').dir)).toBe(false);
});

test('a missing key is refused before any download', async () => {
  withNpm('exit 1');
  await expect(createToolAgent(codex)).rejects.toThrow('OPENAI_API_KEY');
});

test('doctor says what a first run will download, or that it cannot', () => {
  expect(diagnoseSandboxedAgent(codex)).toEqual({
    ok: true,
    detail: expect.stringContaining('@openai/codex@'),
  });
  vi.stubEnv('PATH', scratch());
  expect(diagnoseSandboxedAgent(codex)).toEqual({ ok: false, detail: expect.stringContaining('needs npm') });
});
