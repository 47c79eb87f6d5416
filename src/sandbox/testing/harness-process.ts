import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { packagePath } from '../../host/index.js';

/** Runs `script` in a process of its own, with the built `selectBackend` in scope. */
export function startHarness(
  script: string,
  { root = packagePath(), env = {}, descriptors = [] as (number | 'ignore')[] } = {},
) {
  const source = `import { selectBackend } from ${JSON.stringify(`${root}/dist/sandbox/index.js`)};\n${script}`;
  const child = spawn(process.execPath, ['--input-type=module', '--eval', source], {
    cwd: '/',
    stdio: ['ignore', 'pipe', 'pipe', ...descriptors],
    env: { ...process.env, ...env },
  });
  const done = Promise.all([
    text(child.stdout as Readable),
    text(child.stderr as Readable),
    once(child, 'close'),
  ]);
  return { child, done: done.then(([stdout, stderr]) => ({ stdout, stderr })) };
}
