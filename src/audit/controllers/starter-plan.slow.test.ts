import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitRepository, scratch } from '../../testing/index.js';
import { openAudit, tryPlan } from '../index.js';
import { plan, program, SIMPLE } from '../testing/index.js';

const LISTS = `cmake_minimum_required(VERSION 3.10)
project(slots C)
option(WITH_FANCY "Use libfancy" ON)
if(WITH_FANCY)
  find_package(Fancy REQUIRED)
endif()
add_library(slots STATIC lib.c)
`;

test("the offered build is mended after it fails, and then compiles a controller's driver", async () => {
  const { dir, commits } = gitRepository({ ...SIMPLE[0], 'CMakeLists.txt': LISTS }, SIMPLE[1]);
  const { session } = await openAudit(scratch(), { repo: dir, fix: commits[1] }, {});
  const files = {
    'poc/driver.c': program('put(n);'),
    'poc/build.sh': '$CC $CFLAGS -I. poc/driver.c $(find . -name libslots.a) $LDFLAGS -o poc/driver',
  };
  const attempt = () => {
    const start = JSON.parse(readFileSync(join(session, 'start.json'), 'utf8'));
    return tryPlan(session, plan({ ...start, files, run: 'poc/driver 8', control: 'poc/driver 1' }));
  };
  expect(await attempt()).toMatchObject({
    stop: 'build-failed',
    mended: { setup: expect.stringContaining('-DWITH_FANCY=OFF') },
  });
  expect(await attempt()).toMatchObject({
    standings: [{ outcome: 'confirmed' }],
    programs: ['/src/poc/driver'],
  });
});
