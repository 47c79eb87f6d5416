import { expect, test } from 'vitest';
import { bareSources } from './bare-sources.js';
import { buildSystems } from './build-recipes.js';

function recipes(files, changed = ['core/src/a.c'], tests = []) {
  const read = (path) => files[path] ?? '';
  const audited = changed.slice(0, 1);
  return buildSystems({ paths: Object.keys(files), read, before: read, audited, changed, tests, inputs: [] });
}
const names = (...given) => recipes(...given).map(({ system }) => system.name);
const remedies = (files, log) =>
  recipes(files)[0]
    .system.remediesFor(`$ set-up\n${log}\n[exit code 1]\n`)
    .map(({ type, value }) => value || type);

test('builds above the audited file come first, then build folders, and other projects never', () => {
  const files = {
    'build/meson/meson.build': "project('p', 'c')",
    'core/CMakeLists.txt': 'PROJECT (p)',
    'core/src/CMakeLists.txt': 'add_library(a a.c)',
    'examples/Makefile': '',
    'other/configure.ac': '',
    Makefile: '',
  };
  expect(names(files)).toEqual(['make in .', 'cmake in core', 'meson in build/meson']);
});

test('the system whose files the commit changed comes first', () => {
  const files = { 'CMakeLists.txt': '', 'configure.ac': '', 'meson.build': "project('p')" };
  expect(names(files, ['a.c', 'tests/meson.build'])).toEqual(['meson in .', 'cmake in .', 'autotools in .']);
});

test("a Makefile's own targets for the commit's test and for the library are used", () => {
  const files = { Makefile: 'all:', 'core/Makefile': 'libp.a : a.o', 'tests/Makefile': 'one two: lib' };
  const [own] = recipes(files, ['core/src/a.c', 'tests/two.c'], ['tests/two.c']);
  expect(own.runs).toEqual(['cd tests && ./two']);
  expect(own.library).toMatch(/^make -C core .* libp\.a$/);
});

test('with no build system, the program that is audited is the one that is compiled', () => {
  const paths = ['a.c', 'b.c', 'c.c', 'd.c'];
  const read = () => 'int main(void) { return 0; }';
  const project = { paths, read, before: read, audited: ['d.c'], changed: ['d.c'], tests: [], inputs: [] };
  expect(bareSources(project).map(({ system }) => system.name)).toEqual(['sources of d.c']);
});

const OPTIONS =
  'option(P_WITH_LIBXML2 "" ON)\noption(P_NO_PNG "" OFF)\nOPTION (P_BUILD_DOCS "" ON)\noption(P_MINIMAL "" OFF)\n';

test('documentation is off from the start', () => {
  expect(recipes({ 'CMakeLists.txt': OPTIONS })[0].setup.match(/\S+=OFF/g)).toEqual(['-DP_BUILD_DOCS=OFF']);
});

test.each([
  [
    '-- Could NOT find PNG\nCMake Error at /usr/Find.cmake:2 (message):\n  Could NOT find LibXml2\n',
    ['-DP_WITH_LIBXML2=OFF'],
  ],
  ["/src/b.c:1:10: fatal error: 'png.h' file not found", ['-DP_NO_PNG=ON']],
  ['CMake Error at gui/CMakeLists.txt:1 (find_package):\n  No Toolkit\n', ['-DP_MINIMAL=ON']],
  ['/src/b.c:1:1: error: oops\nmake[2]: *** [b.c.o] Error 1', ['partial']],
  ['/src/core/src/a.c:1:1: error: oops\nmake[2]: *** [a.c.o] Error 1', []],
  ["b.cc:1:1: error: no member named 'numeric_limits' in namespace 'std'", ['c++ -includelimits']],
  ['make[2]: *** [tests/test_a.dir/all] Error 1', []],
  ["t.c:6: undefined reference to `treeFromXml'", ['-DP_WITH_LIBXML2=ON']],
])('after %j come %j', (log, wanted) => {
  const lists = `${OPTIONS}if(P_MINIMAL)\nelse()\n  add_subdirectory(gui)\nendif()\n`;
  expect(remedies({ 'CMakeLists.txt': lists, 'gui/CMakeLists.txt': 'find_package(Toolkit)' }, log)).toEqual(
    wanted,
  );
});
