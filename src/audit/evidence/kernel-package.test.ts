import { join } from 'node:path';
import { extract } from 'tar';
import { expect, test } from 'vitest';
import { packagePath } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { readPackage, verdictOf } from './package.js';
import { verifyPackage } from './verify.js';

test('a stored package of Linux code that no guest ran still opens, with both reasons', async () => {
  const cwd = scratch();
  await extract({ file: packagePath('fixtures/stored/kernel/package.tar.gz'), cwd });
  const dir = join(cwd, 'package');
  expect(await verifyPackage(dir)).toEqual([]);
  const evidence = await readPackage(dir);
  expect(evidence.binding.ecosystem).toBe('kernel');
  expect(verdictOf(evidence, evidence.label)).toMatchObject({
    outcome: 'not_measured',
    missing: [expect.stringContaining('the arm architecture'), expect.stringContaining('did not boot')],
  });
});
