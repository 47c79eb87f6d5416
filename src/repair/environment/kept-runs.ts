import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText, removeTree, sha256, writeJson } from '../../host/index.js';
import type { Environment } from './environment.js';
import type { TestRequest, TestRun } from './test-sandbox.js';

/** Gives a run that was made before in place of making it again. */
export type KeptRuns = (
  environment: Environment,
  request: TestRequest,
  run: () => Promise<TestRun>,
) => Promise<TestRun>;

const folderOf = ({ dir }: Pick<Environment, 'dir'>): string => join(dir, 'kept-runs');

/**
 * Keeps runs beside the environment. The first request of a kind gets the first kept run of that kind, and
 * the second another, so a caller that repeats a run to find flaky tests never sees one run twice. With
 * `once`, all requests of a kind get the same run.
 */
export function keptRuns({ once }: { once?: boolean } = {}): KeptRuns {
  const asked = new Map<string, number>();
  return async (environment, { command, args = [], cwd, changes, addTaskFiles, timeoutMs }, run) => {
    if (addTaskFiles) return run();
    const { runner } = environment.task;
    const files = [...changes].map(
      ([path, entry]) => `${path} ${entry && `${entry.mode} ${sha256(entry.content)}`}`,
    );
    const kind = sha256(
      JSON.stringify([command ?? runner.command, args.length > 0 ? args : runner.suite, cwd, files.sort()]),
    );
    const stem = join(folderOf(environment), kind.slice(0, 32));
    const number = once ? 0 : (asked.get(stem) ?? 0);
    asked.set(stem, number + 1);
    const path = `${stem}-${number}.json`;
    const kept: TestRun | undefined = existsSync(path)
      ? JSON.parse(await readText(path, 2 ** 29))
      : undefined;
    const mayEndNow = kept?.process.limit === 'time' && timeoutMs > kept.process.durationMs + 1000;
    if (kept && !mayEndNow) return kept;
    const made = await run();
    await writeJson(path, made);
    return made;
  };
}

export function forgetRuns(environment: Pick<Environment, 'dir'>): Promise<void> {
  return removeTree(folderOf(environment));
}
