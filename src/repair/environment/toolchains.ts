import { existsSync } from 'node:fs';
import { findProgram, runProgram } from '../../host/index.js';
import type { RepairTask } from '../tasks/load-task.js';

const PROGRAM =
  /(?<![\w./-])(python(?:3(?:\.\d+)?)?|poetry|uv|node|npm|npx|yarn|pnpm|go|cargo|java|javac|mvn|gradle|ruby|bundle|php|composer|clang|cmake)(?![\w./=-])/g;

const PYTHON_BY_PATH = /(?<![\w./}$)])\/[\w./@+-]+\/bin\/python[\d.]*(?![\w./-])/g;

export function programsNamedIn(script: string): string[] {
  return [...new Set([...script.matchAll(PROGRAM)].map(([name]) => (name === 'python' ? 'python3' : name)))];
}

/** The host's programs that a task's scripts name. A container has its own and needs none. */
export async function toolchainsFor(task: RepairTask): Promise<string[]> {
  const code = [task.scripts.setup, task.scripts.tests, task.runner.command]
    .join('\n')
    .replace(/^\s*#.*$/gm, '');
  const found = await Promise.all(programsNamedIn(code).map(locate));
  const byPath = code.match(PYTHON_BY_PATH)?.filter((path) => existsSync(path)) ?? [];
  return [...new Set([...found.flatMap((program) => program ?? []), ...byPath, ...task.meta.toolchains])];
}

/** A virtual environment needs the very Python that made it, whatever PATH says later. */
async function locate(name: string): Promise<string | undefined> {
  if (!findProgram(name)) return undefined;
  if (!name.startsWith('python')) return name;
  const { exitCode, stdout } = await runProgram(name, ['-I', '-c', 'import sys; print(sys.executable)']);
  return exitCode === 0 ? stdout.toString().trim() : undefined;
}
