import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readAsset, sha256 } from '../../host/index.js';
import { storedStrength } from '../strength/stored-strength.js';
import { patchKind } from './checking-files.js';
import { findTasks, starterTasksDir } from './find-tasks.js';
import { loadTask } from './load-task.js';
import { flawHints, namedLocations } from './prompt-leaks.js';

// These read the folders and build nothing. The slow suite runs the tasks.
const tasks = await Promise.all((await findTasks(starterTasksDir())).map(loadTask));

test('the starter tasks are pinned, and each of their three prompts keeps to its kind', () => {
  expect(new Set(tasks.flatMap(({ meta }) => meta.cwe)).size).toBeGreaterThanOrEqual(6);
  for (const { id, dir, meta, prompts, runner, entries } of tasks) {
    expect(Object.keys(prompts), id).toHaveLength(3);
    const leaks = [
      ...namedLocations(prompts.diagnose ?? '', meta.fix_locations ?? []),
      ...flawHints(prompts.locate ?? ''),
    ];
    expect(leaks, id).toEqual([]);
    expect(meta.source, id).toMatchObject({
      vulnerable: { digest: expect.any(String) },
      fixed: { digest: expect.any(String) },
    });
    if (runner.title === 'pytest')
      expect(readFileSync(join(dir, 'requirements.txt'), 'utf8'), id).toMatch(/^([\w-]+==[\w.]+\n)+$/);
    if (runner.title === 'tape') expect(entries, id).toContain('package-lock.json');
  }
});

test('each carries two wrong patches and a right one, and was measured on its present tests', async () => {
  for (const task of tasks) {
    expect(
      task.entries.flatMap((name) => patchKind(name) ?? []),
      task.id,
    ).toEqual(['right', 'wrong', 'wrong']);
    expect((await storedStrength(task))?.caught, task.id).toBeGreaterThanOrEqual(2);
  }
});

test('the list of revised tasks matches them, so that an older run is recognised', () => {
  const revised = tasks
    .filter(({ meta }) => meta.tests_revision)
    .map(({ id, meta, setupDigest }) => [
      id,
      { set_up: sha256(setupDigest).slice(0, 16), tests_revision: meta.tests_revision },
    ]);
  expect(JSON.parse(readAsset('repair/revised-tasks.json'))).toEqual(Object.fromEntries(revised));
});

test('the docs list each of them', () => {
  const page = readFileSync(join(starterTasksDir(), '../docs/repair-tasks.md'), 'utf8');
  expect(page.match(/(?<=^\| )CVE-[\d-]+/gm)?.sort()).toEqual(tasks.map(({ id }) => id).sort());
});
