import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../host/index.js';

/** Paths and their content; `null` deletes the path. */
export type Files = Record<string, string | Uint8Array | null>;

/** A new folder that is removed when the test file ends. */
export function scratch(files: Files = {}) {
  return writeFiles(mkdtempSync(join(process.env.VULNTRIAL_TEST_HOME as string, 'scratch-')), files);
}

export function writeFiles(dir: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(dir, path);
    mkdirSync(dirname(target), { recursive: true });
    if (content === null) rmSync(target);
    else writeFileSync(target, content);
  }
  return dir;
}

export function git(dir: string, ...args: string[]) {
  const identity = [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.invalid',
    '-c',
    'commit.gpgsign=false',
  ];
  return execFileSync('git', [...identity, '-C', dir, ...args], { encoding: 'utf8' }).trim();
}

export function commit(dir: string, files: Files = {}) {
  writeFiles(dir, files);
  git(dir, 'add', '--all', '--force', '--no-warn-embedded-repo');
  git(dir, 'commit', '--quiet', '--allow-empty', '--message', 'change');
  return git(dir, 'rev-parse', 'HEAD');
}

/** A real repository with one commit for each set of changes. */
export function gitRepository(...changes: Files[]) {
  const dir = scratch();
  git(dir, 'init', '--quiet', '--initial-branch=main');
  return { dir, commits: changes.map((files) => commit(dir, files)) };
}

type CliOptions = { cwd?: string; env?: Record<string, string | undefined> };

/** Starts the built CLI. `done` resolves when it exits. */
export function startCli(args: string[], { cwd = scratch(), env = {} }: CliOptions = {}) {
  const child = spawn(process.execPath, [packagePath('dist/cli/main.js'), ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  let stdout = '';
  let stderr = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    stdout += text;
  });
  child.stderr.setEncoding('utf8').on('data', (text) => {
    stderr += text;
  });
  const done = new Promise<number | null>((resolve) => child.on('close', resolve)).then((code) => ({
    code,
    stdout,
    stderr,
    json: () => JSON.parse(stdout),
  }));
  return { child, done };
}

export function cli(args: string[], options: CliOptions = {}) {
  return startCli(args, options).done;
}
