import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, gitRepository, scratch } from '../../testing/index.js';

const library = (guard: string) => `#include <stdlib.h>
int store(int index) {
  int *cells = calloc(4, sizeof(int));
${guard}  int value = cells[index] = 1;
  free(cells);
  return value;
}
`;

test("an audit's witness becomes the hidden test of a task in C", async () => {
  const { dir } = gitRepository(
    { 'lib.c': library('') },
    {
      'lib.c': library('  if (index >= 4) index = 3;\n'),
      'tests/test.c': 'int store(int);\nint main(void) { store(4); return 0; }\n',
    },
  );
  const [audit, tasks] = [scratch(), scratch()];
  const commands = ['--build', '$CC $CFLAGS lib.c tests/test.c $LDFLAGS -o t', '--run', './t'];
  const audited = await cli([
    'audit',
    'commit',
    '--repo',
    dir,
    '--fix',
    'HEAD',
    ...commands,
    '--out',
    audit,
    '--json',
  ]);
  expect(audited.json().instances).toMatchObject([{ outcome: 'confirmed' }]);
  const witness = join(
    audit,
    readdirSync(audit, { recursive: true, encoding: 'utf8' }).find((path) =>
      path.endsWith('/witness.json'),
    ) ?? '',
  );

  const forged = await cli([
    'repair',
    'forge',
    '--witness',
    witness,
    '--test-command',
    'cc -c lib.c',
    '--out',
    tasks,
    '--json',
  ]);
  expect(forged.json().tasks).toMatchObject([
    { status: 'forged', security_tests: [{ id: 'witness' }], regression_tests: 1 },
  ]);
  const agents = ['--agent', 'baseline:oracle', 'baseline:abstain', '--prompt-type', 'locate'];
  const run = await cli(['repair', 'run', '--tasks', tasks, '--json', ...agents]);
  expect(run.json().agents).toMatchObject([
    { solved: 0, scored: 1 },
    { solved: 1, scored: 1 },
  ]);
});
