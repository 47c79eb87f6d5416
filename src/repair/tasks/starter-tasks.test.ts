import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findTasks, starterTasksDir } from './find-tasks.js';
import { loadTask } from './load-task.js';
import { flawHints, namedLocations } from './prompt-leaks.js';

test('the starter tasks are pinned, and each of their three prompts keeps to its kind', async () => {
  const tasks = await Promise.all((await findTasks(starterTasksDir())).map(loadTask));
  expect(tasks.filter(({ runner }) => runner.title === 'pytest')).toHaveLength(8);
  expect(tasks.filter(({ runner }) => runner.title !== 'pytest')).toHaveLength(4);
  expect(new Set(tasks.flatMap(({ meta }) => meta.cwe)).size).toBeGreaterThanOrEqual(6);
  for (const { dir, meta, prompts, runner, entries } of tasks) {
    expect(Object.keys(prompts)).toHaveLength(3);
    expect([
      ...namedLocations(prompts.diagnose ?? '', meta.fix_locations ?? []),
      ...flawHints(prompts.locate ?? ''),
    ]).toEqual([]);
    expect(meta.source).toMatchObject({
      vulnerable: { digest: expect.any(String) },
      fixed: { digest: expect.any(String) },
    });
    if (runner.title === 'pytest')
      expect(readFileSync(join(dir, 'requirements.txt'), 'utf8')).toMatch(/^([\w-]+==[\w.]+\n)+$/);
    if (runner.title === 'tape') expect(entries).toContain('package-lock.json');
  }
});
