import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { packagePath } from '../host/index.js';
import { scratch } from './index.js';

const NOT_RUN = '(?<notRun><!-- not run by the test -->\n)?';
const COMMANDS = '```sh\n(?<commands>.*?)```\n';
const OUTPUT = '(?:\n```text\n(?<output>.*?)```)?';
const STEP = new RegExp(NOT_RUN + COMMANDS + OUTPUT, 'gs');

const withSingleSpaces = (text: string) => text.replace(/ +/g, ' ');

/** A line that a page shows, in which `…` stands for any text. */
function asPattern(line: string) {
  const escaped = withSingleSpaces(line).replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  return new RegExp(`^${escaped.replaceAll('…', '.*')}$`, 'm');
}

/**
 * Runs the shell blocks of a page in order, in a folder that stands for a checkout, and expects each line of
 * the output that the page shows below a block. Returns the number of lines that it compared.
 */
export function followPage(page: string) {
  const cwd = scratch();
  for (const name of ['assets', 'examples', 'tasks']) symlinkSync(packagePath(name), join(cwd, name));
  const main = packagePath('dist/cli/main.js');
  const bin = scratch({ vulntrial: `#!/bin/sh\nexec '${process.execPath}' '${main}' "$@"\n` });
  chmodSync(join(bin, 'vulntrial'), 0o755);
  const env = { ...process.env, PATH: [bin, process.env.PATH].join(delimiter) };

  let compared = 0;
  for (const step of readFileSync(packagePath(page), 'utf8').matchAll(STEP)) {
    const { notRun, commands = '', output = '' } = step.groups ?? {};
    if (notRun) continue;
    const { status, stdout, stderr } = spawnSync('sh', ['-ec', commands], { cwd, env, encoding: 'utf8' });
    expect(status, `${commands}${stdout}${stderr}`).toBe(0);
    for (const line of output.split('\n').filter(Boolean)) {
      expect(withSingleSpaces(stdout), commands).toMatch(asPattern(line));
      compared += 1;
    }
  }
  return compared;
}
