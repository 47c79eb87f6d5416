import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath, runProgram } from '../../host/index.js';
import { podmanEnv, podmanFlags, TEST_IMAGE } from '../../sandbox/testing/index.js';
import { cli, scratch } from '../../testing/index.js';
import { releaseIndexSchema } from '../index.js';
import { DOOR } from '../testing/index.js';

test('an audit runs on Podman, and its packed image replays with no network', async () => {
  const out = scratch();
  const env = podmanEnv;
  const audited = await cli(
    [
      'audit',
      'commit',
      ...DOOR.target(),
      '--property',
      DOOR.property,
      ...podmanFlags,
      '--out',
      out,
      '--json',
    ],
    { env },
  );
  expect(audited.json().counts).toMatchObject({ confirmed: 1, label_correction: 1 });

  const packed = await cli(
    ['audit', 'pack', out, '--sandbox', 'podman', '--base', TEST_IMAGE, '--packages', '', '--json'],
    { env },
  );
  expect(packed.code, packed.stderr).toBe(0);
  const { instances } = releaseIndexSchema.parse(
    JSON.parse(readFileSync(join(out, 'release-index.json'), 'utf8')),
  );
  try {
    expect(instances.map(({ outcome }) => outcome)).toEqual(['confirmed', 'label_correction']);
    expect(instances[0]?.image_id).toMatch(/[\da-f]{64}/);
    const replayed = await runProgram('sh', ['-c', instances[0]?.replay ?? 'false'], { env });
    expect(replayed.stdout.toString()).toMatch(/same .*vulnerable: .* violation yes/);
    expect(replayed.exitCode).toBe(0);
  } finally {
    await runProgram('podman', ['rmi', ...instances.flatMap(({ image }) => image ?? [])], { env });
  }
});

test("the README's example audits and replays", async () => {
  const { exitCode, stdout } = await runProgram('sh', [packagePath('examples/audit/run.sh'), scratch()]);
  expect(stdout.toString().match(/^replays as \w+/gm)).toEqual([
    'replays as confirmed',
    'replays as undecided',
    'replays as label_correction',
  ]);
  expect(exitCode).toBe(0);
});
