import { expect, test } from 'vitest';
import { git, gitRepository, scratch } from '../../testing/index.js';
import { AuditSession } from '../session.js';
import { outcomes, plan, program, SIMPLE } from '../testing/index.js';
import { workingRecipes } from './working-recipes.js';

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [folder + path, text]));
const TEST = { 'tests/overflow.c': program('put(8);') };

/** Runs the first command of the first recipe that builds. */
async function audit({ dir, commits }, { at = 1, given = {} } = {}) {
  const session = await AuditSession.create(scratch(), { repo: dir, fix: commits[at] }, {});
  const read = (path) => git(dir, 'show', `${commits[at]}:${path}`);
  const paths = git(dir, 'ls-tree', '-r', '--name-only', commits[at]).trim().split('\n');
  const project = { binding: session.record.binding, paths, read, before: read };
  const planOf = ({ setup, build, runs }) => plan({ functions: ['put'], setup, build, run: runs[0] });
  for await (const recipe of workingRecipes(session, project, given, planOf)) {
    await session.attempt(planOf(recipe), 'upstream');
    return { session, recipe, remedies: recipe.system?.remedies.map(({ type, value }) => value || type) };
  }
  return { session };
}
const history = (files, folder = '', ...later) =>
  gitRepository(
    under(folder, { ...SIMPLE[0], ...files }),
    under(folder, { ...SIMPLE[1], ...TEST }),
    ...later,
  );
const NEXT = { 'lib.c': SIMPLE[1]['lib.c'].replace('n >= 8', 'n > 7') };

test('Meson in a subfolder builds only the needed test, without a feature whose library is missing', async () => {
  const files = {
    'meson.build': `project('p', 'c')
dependency('libabsent', required: get_option('absent'))
lib = library('p', 'lib.c')
test('overflow', executable('overflow', 'tests/overflow.c', link_with: lib))
test('other', executable('other', 'tests/other.c'))
`,
    'meson_options.txt': "option('absent', type: 'feature', value: 'enabled')\n",
    'tests/other.c': '#error not needed\n',
  };
  const { session, remedies } = await audit(history(files, 'core/'));
  expect(remedies).toEqual(['-Dabsent=disabled']);
  expect(outcomes(session)).toEqual({ put: 'confirmed' });
});

test("CMake beside the sources loses the option that guards its error, and the next commit's first try has that", async () => {
  const lists = `cmake_minimum_required(VERSION 3.10)
project(p C)
option(P_VIEWER "" ON)
if(P_VIEWER)
  find_package(Absent REQUIRED)
endif()
enable_testing()
include_directories(../..)
add_executable(overflow ../../tests/overflow.c ../../lib.c)
add_test(overflow overflow)
`;
  const project = history({ 'build/cmake/CMakeLists.txt': lists }, '', NEXT);
  const { session, remedies } = await audit(project);
  expect(remedies).toEqual(['-DP_VIEWER=OFF']);
  expect(outcomes(session)).toEqual({ put: 'confirmed' });
  const next = await audit(project, { at: 2 });
  expect(next.session.record.attempts.map(({ stop }) => stop)).toEqual(['completed']);
});

test("a user's build command serves the project's next commit", async () => {
  const project = history({}, '', NEXT);
  const build = 'cc -I. lib.c tests/overflow.c -o mine';
  await audit(project, { given: { build } });
  expect((await audit(project, { at: 2 })).recipe?.build).toBe(build);
});

test('autotools gets past strict automake, a macro that is not installed and a missing library', async () => {
  const files = {
    'configure.ac': `AC_INIT([p], [1])
AM_INIT_AUTOMAKE([-Wall -Werror])
AC_PROG_CC
AX_NOT_INSTALLED([x])
AC_ARG_WITH([absent], [], [], [with_absent=yes])
test $with_absent = no || AC_MSG_ERROR([libabsent is required])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
`,
    'Makefile.am': 'INCLUDES = -I.\ncheck_PROGRAMS = t\nt_SOURCES = tests/overflow.c lib.c\nTESTS = t\n',
  };
  const { session, remedies } = await audit(history(files));
  expect(remedies).toEqual(['autoreconf', 'AX_NOT_INSTALLED', '--without-absent']);
  expect(outcomes(session)).toEqual({ put: 'confirmed' });
});

test('old C for GCC builds, though its manual does not', async () => {
  const files = {
    Makefile:
      'all: t manual\nt: lib.o old.o\n\tgcc -I. tests/overflow.c $^ -o t\nold.o: CFLAGS += -fno-tree-pre\nmanual:\n\tabsent-tool\ncheck:\n\t./t\n',
    'old.c': `#include <sys/types.h>
#include <sys/sysctl.h>
inline int half(n) { return n / 2; }
int device(dev_t d) { if (!d) return; return half(major(d)); }
`,
  };
  const { session, remedies } = await audit(history(files));
  expect(remedies).toEqual(
    expect.arrayContaining(['drop -fno-tree-pre', 'sys/sysctl.h', 'c -fgnu89-inline', 'partial']),
  );
  expect(outcomes(session)).toEqual({ put: 'confirmed' });
});
