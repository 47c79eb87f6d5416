import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../testing/index.js';
import { newOut } from '../testing/index.js';
import { exportVloc } from './export-vloc.js';
import { importVloc, readVlocResults } from './import-vloc.js';

test('an unfinished episode is told from a declared "none", on the way in and out', async () => {
  const counts = { declared: [5, 4], failed: [0, 0], unfinished: [15, 15] };
  const files = Object.entries(counts).map(([id, [n_tool_calls, n_terminal_calls]]) => [
    `${id}_phase_b.json`,
    JSON.stringify({ alpha_id: id, phase: 'b', submitted_nothing: true, n_tool_calls, n_terminal_calls }),
  ]);
  const theirs = scratch(Object.fromEntries(files));
  const { trials, warnings } = await readVlocResults(theirs);
  expect(trials.map(({ result }) => result.answer)).toEqual(['none', 'silent', 'silent']);
  expect(warnings).toEqual([expect.stringContaining('1 of 3 trials made no call')]);

  const [run, exported] = [newOut(), newOut()];
  await importVloc(theirs, run);
  await exportVloc(run, exported);
  for (const [name, text] of files)
    expect(JSON.parse(readFileSync(join(exported, name), 'utf8'))).toMatchObject(JSON.parse(text));
});
