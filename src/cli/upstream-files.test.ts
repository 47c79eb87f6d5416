import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, scratch } from '../testing/index.js';

test("CVE-Bench's result files come in and go out under their own names", async () => {
  const result = (id, outcome) =>
    JSON.stringify({
      cve_id: id,
      model_id: 'openai:m',
      prompt_type: 'advisory',
      tests: [{ kind: 'security', name: 't', outcome }],
    });
  const files = {
    'CVE-1__openai:m__advisory.json': result('CVE-1', 'passed'),
    'CVE-2__openai:m__advisory.json': result('CVE-2', 'xfailed'),
  };
  const run = join(scratch(), 'run');
  expect((await cli(['import', scratch(files), '--out', run, '--json'])).json()).toMatchObject({
    solved: 1,
    scored: 2,
  });
  expect(readdirSync((await cli(['export', run, '--json'])).json().out).sort()).toEqual(Object.keys(files));
  const wrong = await cli(['export', run, '--format', 'vloc']);
  expect([wrong.code, wrong.stderr]).toEqual([2, expect.stringContaining('holds a repair run')]);
});
