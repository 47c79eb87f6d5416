import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changedFunctions, findFunctions, lineChanges } from './index.js';

const found = async (path: string, text: string) =>
  (await findFunctions(path, text)).map(
    ({ qualifiedName, startLine, endLine }) => `${qualifiedName} ${startLine}-${endLine}`,
  );

test.each([
  ['a return type on its own line', 'static char *\nf(int a)\n{\n  return 0;\n}\n', ['f 1-5']],
  [
    'K&R',
    'int f(a, b)\n  int a;\n  char *b;\n{\n  return a;\n}\nvoid *g(n) unsigned n; { return 0; }',
    ['f 1-6', 'g 7-7'],
  ],
  ['K&R behind a macro', 'int ZEXPORT f(a, cb)\n  int a;\n  int (*cb)();\n{\n  return a;\n}', ['f 1-6']],
  ['a calling convention', 'int CDECL main(void)\n{\n  return 0;\n}', ['main 1-4']],
  ['an export macro', 'API(char *) name(const T *item)\n{\n  return 0;\n}', ['name 1-4']],
  ['a prototype macro', 'EXTERN int EXPORT f OF((int a))\n{\n  return a;\n}', ['f 1-4']],
  ['attributes', 'static int __init f(int a _U_) __acquires(x)\n{\n  return a;\n}', ['f 1-4']],
  ['a returned function pointer', 'EXPORT API int (*pick(int a))(int)\n{\n  return 0;\n}', ['pick 1-4']],
  [
    'definitions by macro',
    'PHP_FUNCTION(one)\n{\n}\nPHP_FUNCTION(two)\n{\n}',
    ['PHP_FUNCTION(one) 1-3', 'PHP_FUNCTION(two) 4-6'],
  ],
  ['a macro call with no semicolon above', 'DECLARE(x)\n\nint f(void)\n{\n  return 0;\n}', ['f 3-6']],
  [
    'braces opened in both branches of an #if',
    'int f(int a) {\n#if A\n  if (a) {\n#else\n  if (!a) {\n#endif\n    a++;\n  }\n  return a;\n}\nint g(void) { return 1; }',
    ['f 1-10', 'g 11-11'],
  ],
  [
    'braces in strings, comments and #if 0',
    'int API CALL f(void) {\n  /* } */ puts("}"); // }\n#if 0\n  }\n#endif\n  return \'}\';\n}',
    ['f 1-7'],
  ],
  [
    'tables, types and extern "C"',
    '#ifdef __cplusplus\nextern "C" {\n#endif\nstruct __attribute__((packed)) s { int a; };\nint t[] = { F(1) };\nint API CALL f(void) { return 0; }\n#ifdef __cplusplus\n}\n#endif',
    ['f 6-6'],
  ],
  ['CRLF', 'int API CALL f(void)\r\n{\r\n  return 0;\r\n}\r\n', ['f 1-4']],
])('C: %s', async (_name, text, expected) => {
  expect(await found('a.c', text)).toEqual(expected);
});

test.each([
  [
    'a.cpp',
    'namespace n {\nclass A {\n  int f() { return 1; }\n};\nint A::g(int a) { return a; }\n}',
    ['A.f 3-3', 'A.g 5-5'],
  ],
  [
    'a.py',
    'class A:\n    @x\n    def f(self):\n        def g():\n            pass\n',
    ['A.f 2-5', 'A.g 4-5'],
  ],
  [
    'a.js',
    'const f = () => 1;\nclass A { m() {} }\nA.prototype.p = function () {};',
    ['f 1-1', 'A.m 2-2', 'A.p 3-3'],
  ],
  ['a.go', 'package p\nfunc (s *S) F() {}', ['S.F 2-2']],
  ['a.go', 'package p\nfunc (s *S[K, V]) F() { g := func() {} }\nfunc G[T any]() {}', ['S.F 2-2', 'G 3-3']],
  [
    'a.go',
    'package p\nvar n, h = 1, func() { f(func() {}) }\nvar c = &C{Run: func() {}}',
    ['h 2-2', 'c.Run 3-3'],
  ],
  ['notes.txt', 'int f() {}', []],
])('%s', async (path, text, expected) => {
  expect(await found(path, text)).toEqual(expected);
});

test('offsets index the text, past characters of several bytes', async () => {
  const text = '/* é 😀 */\nint API CALL f(void) { return 0; }\n';
  const [code] = await findFunctions('a.c', text);
  expect(text.slice(code?.startOffset, code?.endOffset)).toBe('int API CALL f(void) { return 0; }');
});

test('any decoration of C definitions leaves their names and extents', async () => {
  const head = fc.constantFrom('int ', 'static int\n', 'API(int) ', 'EXTERN int CDECL ', 'struct s *\n');
  const parameters = fc.constantFrom('(void)', '(int a _U_)', '(a, b)\n  int a;\n  char *b;', ' OF((int a))');
  const body = fc.constantFrom('', 'each(x) { y(); }', 'if (a) { puts("{"); }', 'LOG(1, ("x"))\n');
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(head, parameters, body), { minLength: 1, maxLength: 5 }),
      async (parts) => {
        const texts = parts.map(([before, list, inside], at) => `${before}fn${at}${list}\n{\n${inside}\n}`);
        const functions = await findFunctions('a.c', texts.join('\n\nint global;\n\n'));
        expect(functions.map(({ name, text }) => [name, text])).toEqual(
          texts.map((text, at) => [`fn${at}`, text]),
        );
      },
    ),
  );
});

test('changed functions are paired by name, the unchanged namesakes first', async () => {
  const file = (second: number, rest: string) =>
    `#if A\nint f() { return 1; }\n#else\nint f() { return ${second}; }\n#endif\n${rest}`;
  const pairs = await changedFunctions('a.c', file(2, 'int gone() {}'), file(3, 'int added() {}'));
  expect(pairs.map(({ before, after }) => [before?.text, after?.text])).toEqual([
    ['int f() { return 2; }', 'int f() { return 3; }'],
    ['int gone() {}', undefined],
    [undefined, 'int added() {}'],
  ]);
});

test('a change in a nested function counts for it alone', async () => {
  const file = (value: number) =>
    `def outer():\n    def inner():\n        return ${value}\n    return inner\n`;
  expect((await changedFunctions('a.py', file(1), file(2))).map(({ before }) => before?.name)).toEqual([
    'inner',
  ]);
});

test('line changes turn one text into the other', () => {
  const lines = fc.array(fc.constantFrom('a\n', 'b\n', 'c\n'));
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const patched = [...before];
      for (const change of lineChanges(before.join(''), after.join('')).reverse()) {
        const { start, count } = change.after;
        patched.splice(
          change.before.start - 1,
          change.before.count,
          ...after.slice(start - 1, start - 1 + count),
        );
      }
      expect(patched).toEqual(after);
    }),
  );
});
