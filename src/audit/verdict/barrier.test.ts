import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { expect, test } from 'vitest';
import { packagePath } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { readPackage } from '../evidence/package.js';
import type { Attempt } from '../model/attempt.js';
import { barrierOf } from './barrier.js';

async function storedAttempt(): Promise<Attempt> {
  const cwd = scratch();
  extract({ file: packagePath('fixtures/stored/failed-build/audit.tar.gz'), cwd, sync: true });
  const [trial = ''] = readdirSync(join(cwd, 'audit/artifacts'));
  const { attempts } = await readPackage(join(cwd, 'audit/artifacts', trial, '1-walk'));
  return attempts[0] as Attempt;
}

test('of several failed builds, the one that got furthest is reported with its error', async () => {
  const stored = await storedAttempt();
  expect(barrierOf([stored])).toContain("'gone.h' file not found (attempts/1/logs/vulnerable.build.log:2)");

  const build_failure = { error: "undefined reference to `inflate'", line: 1, objects: 12 };
  const further = { ...stored, variants: stored.variants.map((variant) => ({ ...variant, build_failure })) };
  expect(barrierOf([stored, further, stored])).toContain('inflate');
});
