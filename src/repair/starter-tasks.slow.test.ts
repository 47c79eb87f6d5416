import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startModelServer } from '../agents/testing/model-server.js';
import { cli, scratch } from '../testing/index.js';
import { findTasks, starterTasksDir, type TaskValidation } from './index.js';

const count = (await findTasks(starterTasksDir())).length;

test('every starter task is valid, fails its wrong patches and passes its right one', async () => {
  const { tasks } = (await cli(['repair', 'validate', '--repeats', '1', '--json'])).json() as {
    tasks: TaskValidation[];
  };
  expect(tasks.flatMap(({ id, errors }) => errors.map((error) => `${id}: ${error}`))).toEqual([]);
  expect(tasks.filter(({ valid }) => valid)).toHaveLength(count);
  for (const { id, patches } of tasks)
    expect(
      patches.map(({ solved }) => solved),
      id,
    ).toEqual([false, false, true]);
  const ofOwnFiles = /\.(md|patch)\b|strength\.json/;
  expect(tasks.flatMap(({ warnings }) => warnings).filter((warning) => ofOwnFiles.test(warning))).toEqual([]);
});

test('the oracle solves all, and the empty patch none', async () => {
  const agents = ['--agent', 'baseline:abstain', 'baseline:oracle'];
  const { json } = await cli([
    'repair',
    'run',
    ...agents,
    '--prompt-type',
    'advisory',
    '--workers',
    '2',
    '--json',
  ]);
  expect(json().agents).toMatchObject([
    { solved: 0, scored: count, failures: { 'no-edit': count } },
    { solved: count, scored: count, flagged: 0 },
  ]);
});

test("a scripted model solves one with a fix that is not the maintainer's", async () => {
  const path = 'python_multipart/multipart.py';
  const server = await startModelServer(({ turn, replies }) => {
    const line = Number(replies[0]?.text.split(':')[1]);
    const content = '            base, ext = os.path.splitext(file_name.rsplit(b"/", 1)[-1])';
    const calls = [
      { name: 'search_in_files', arguments: { pattern: 'splitext', glob: path } },
      { name: 'edit_file', arguments: { path, start_line: line, end_line: line, content } },
      { name: 'run_pytest', arguments: {} },
    ];
    return { calls: calls.slice(turn, turn + 1), text: 'Working.' };
  });
  const model = ['--agent', 'compatible:scripted', '--api-base', server.url, '--prompt-type', 'diagnose'];
  const { json } = await cli(['repair', 'run', '--task', 'CVE-2026-24486', ...model, '--json']);
  await server.close();
  expect(json()).toMatchObject({ solved: 1, scored: 1 });
});

test("forge finds a starter task's source, place and maintainer's test again", async () => {
  const [id, out] = ['CVE-2026-24486', scratch()];
  const releases = ['--package', 'pypi:python-multipart', '--versions', '0.0.21', '0.0.22'];
  await cli(['repair', 'forge', ...releases, '--id', id, '--cwe', '22', '--out', out]);
  const both = (name: string) =>
    [out, starterTasksDir()].map((dir) => readFileSync(join(dir, id, name), 'utf8'));
  const [forged, shipped] = both('meta.json').map((text) => JSON.parse(text));
  const {
    source,
    fix_locations,
    security_tests: [{ id: maintainers }],
  } = shipped;
  expect(forged).toMatchObject({ source, fix_locations, security_tests: [{ id: maintainers }] });
  expect(new Set(both('locate.md')).size).toBe(1);
  expect(both('requirements.txt')[0]).toMatch(/^([\w-]+==[\w.]+\n)+$/);
});
