import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe } from 'vitest';
import { findProgram, runProgram } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { conformance, limitConformance } from '../testing/conformance/index.js';
import { podmanBackend, podmanChoice, TEST_IMAGE } from '../testing/index.js';

// The command loop runs in whatever /bin/sh is: dash on Debian, bash on Fedora, BusyBox on Alpine.
describe.each(['bash', 'busybox'])('with %s as /bin/sh', (shell) => {
  const tag = `localhost/vulntrial-test-${shell}:${process.pid}`;
  const choice = { ...podmanChoice(), image: tag };

  beforeAll(async () => {
    const context = scratch({
      Dockerfile: `FROM ${TEST_IMAGE}\nCOPY busybox /bin/\nRUN ln -sf ${shell} /bin/sh\n`,
    });
    copyFileSync(findProgram('busybox') as string, join(context, 'busybox'));
    await (await podmanBackend()).buildImage?.({ dockerfile: join(context, 'Dockerfile'), context, tag });
  });
  afterAll(async () => void (await runProgram('podman', ['rmi', tag])));

  conformance(choice);
  limitConformance(choice);
});
