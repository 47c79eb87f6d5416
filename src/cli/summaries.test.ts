import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../host/index.js';
import { cli } from '../testing/index.js';

test('--help lists every command', async () => {
  const names = readdirSync(packagePath('dist/cli/commands')).flatMap(
    (file) => file.match(/^([a-z]+)\.js$/)?.[1] ?? [],
  );
  const listed = (await cli(['--help'])).stdout.match(/(?<=^ {2})[a-z]+/gm);
  expect(listed.sort()).toEqual([...names, 'help'].sort());
});

test("`help NAME` shows that command's flags, and a mistyped name gets a suggestion", async () => {
  expect((await cli(['help', 'worker'])).stdout).toContain('--allow-setup');
  expect(await cli(['locat'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean locate'),
  });
});
