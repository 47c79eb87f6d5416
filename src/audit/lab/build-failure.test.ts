import { expect, test } from 'vitest';
import { buildFailureOf } from './build-failure.js';

test.each([
  ['checking for error.h... not found\nconfigure: error: no zlib\n', 'configure: error: no zlib', 3],
  [
    'CMake Error at a.txt:3 (message):\n  Could NOT find X\n\n-- Configuring incomplete\n',
    'CMake Error at a.txt:3 (message): Could NOT find X',
    2,
  ],
  [
    "a.c:(.text+0x1): undefined reference to `f'\nclang: error: linker command failed\n",
    "a.c:(.text+0x1): undefined reference to `f'",
    2,
  ],
  ['sh: git: not found\na.c:1:2: error: oops\nmake: *** [a.o] Error 1\n', 'a.c:1:2: error: oops', 3],
  [
    'meson.build:2:0: ERROR: Dependency "x" not found\n',
    'meson.build:2:0: ERROR: Dependency "x" not found',
    2,
  ],
  [
    'make: yacc: No such file or directory\nmake: *** [p.c] Error 127\n',
    'make: yacc: No such file or directory',
    2,
  ],
  ['one\nit \u001b[1mfailed\n', 'it \\u001b[1mfailed', 3],
  ['', 'no output', 2],
])('the error of %j', (output, error, line) => {
  const command = '$ echo error: not this\n';
  expect(buildFailureOf(`${command}${output}[exit code 1]\n`, command.length, 0)).toEqual({
    error,
    line,
    objects: 0,
  });
});
