import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFile } from '../../cases/index.js';
import { grammarOf } from '../../code/index.js';
import { versions } from '../testing/index.js';
import { bindFunction } from './bind-functions.js';
import { checkHybrid } from './check-hybrid.js';

async function bind(path: string, text: string) {
  const file = await parseFile(path, ...versions(text));
  return bindFunction(file, file.before.functions[0], new Set());
}

test.each([
  [
    'a.c',
    'static int f(char *s«|, size_t max») { size_t n; return g(s«|, max»); }',
    'static int f(char *s, size_t max) { size_t n; return g(s); }',
  ],
  [
    'a.c',
    'int f(«void|int (*cb)(int, int)») { return «0|cb(1, 2)»; }',
    'int f(int (*cb)(int, int)) { return 0; }',
  ],
  [
    'a.cpp',
    'int A::f(std::map<int, int> m«|, int max = 3») const { return «0|max»; }',
    'int A::f(std::map<int, int> m, int max = 3) const { return 0; }',
  ],
  [
    'a.py',
    '@d\ndef f(s«|,\n      max: int = 8»):\n    # why\n    return «int(s)|s[:max]»\n',
    '@d\ndef f(s,\n      max: int = 8):\n    # why\n    return int(s)',
  ],
  ['a.js', 'const f = (s«|, { max }») => «s.max|max»;', '(s, { max }) => s.max'],
  [
    'a.ts',
    'function f(s: string«|, max?: number»): string { return «s|s + max»; }',
    'function f(s: string, max?: number): string { return s; }',
  ],
  [
    'a.go',
    'package a\nfunc (r R) f(s string«|, max int») int { return «int(1)|max» }',
    'func (r R) f(s string, max int) int { return int(1) }',
  ],
  [
    'A.java',
    'class A { int f(«|int max, »String s) throws E { return «0|max»; } }',
    'int f(int max, String s) throws E { return 0; }',
  ],
  ['a.rs', 'fn f(&self«|, max: usize») -> usize { «0|max» }', 'fn f(&self, max: usize) -> usize { 0 }'],
])('in %s, the old body goes under a signature that gains a parameter', async (path, text, hybrid) => {
  const { vulnerable, new_parameters: heads } = await bind(path, text);
  expect(heads.new_head + vulnerable.text.slice(heads.old_head.length)).toBe(hybrid);
});

test.each([
  ['a parameter changes its type', 'a.c', 'int f(«int|long» n«|, int max») { return n; }'],
  ['the result changes its type', 'a.c', '«void|int» f(int n«|, int max») { g(n); }'],
  ['the new one hides a global', 'a.c', 'int f(int n«|, int max») { return n < max; }'],
  ['the new one hides a built-in', 'a.py', 'def f(n«|, max=1»):\n    return max(n)\n'],
  ['the new one hides a field', 'A.java', 'class A { int f(«|int max») { return max; } }'],
  ['a parameter goes', 'a.js', 'function f(a«, b|») { return a; }'],
])('it does not when %s', async (_name, path, text) => {
  expect((await bind(path, text)).new_parameters).toBeUndefined();
});

const RESULT = `«void|int» f(char *p, int n) {
  open();
«|  if (n > 7) return -1;
»  p[n] = 1;
  close();
«|  return 0;
»}`;

test.each([
  ['p[n] = 1;', 'p[n + 1] = 1;', /neither version has/],
  ['  close();\n', '', /drops or moves a line/],
  ['close();', 'close();\nclose();', /more often/],
  ['open();', 'return 0;\nopen();', /more often/],
  ['  close();\n  return 0;', 'return 0;\nclose();', /where neither version has it/],
  ['open();', 'open();', /is the fixed version/],
])("a plan's hybrid is refused with `%s` as `%s`", async (from, to, cause) => {
  const bound = await bind('a.c', RESULT);
  expect(() => checkHybrid(bound, bound.fixed.text.replace(from, to))).toThrow(cause);
});

test('a hybrid that undoes any of the edits is accepted', () => {
  const edit = fc.record({ old: fc.nat(2), now: fc.nat(2), undone: fc.boolean() });
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 6 }), (edits) => {
      const lines = (word: string, count: number) =>
        Array.from({ length: count }, (_, at) => `${word}${at}();\n`).join('');
      const text = (isOld: (one: (typeof edits)[number]) => boolean) =>
        edits
          .map(
            (one, at) =>
              `kept${at}();\n${isOld(one) ? lines(`old${at}_`, one.old) : lines(`now${at}_`, one.now)}`,
          )
          .join('');
      const [old, fixed, hybrid] = [text(() => true), text(() => false), text(({ undone }) => undone)];
      fc.pre(hybrid !== fixed);
      const bound = { name: 'f', file: 'a.c', vulnerable: { text: old }, fixed: { text: fixed } };
      expect(() => checkHybrid(bound, hybrid)).not.toThrow();
    }),
    { seed: 3 },
  );
});

test.each([
  'int f(int x) {\n  x =\n#line «10|17» "g.y"\n  x + 1;\n  return x;\n}',
  'int f(int x) {\n  if (x)\n«|# 17 "g.y" 1\n»    x++;\n  return x;\n}',
  'int f(int x) {\r\n  switch (x) {\r\n  case 1:\r\n#line «1|2» "g.y" /* yacc.c:«1|9» */\r\n  { x++; }\r\n  }\r\n}',
])('a line directive is inert wherever it stands: %j', async (text) => {
  expect((await bind('a.c', text)).changes.map(({ kind }) => kind)).toEqual(['cosmetic']);
});

test('a function is followed when a newer generator gives its prefix by a macro', async () => {
  const bound = await bind(
    'scan.c',
    '/* A lexical scanner generated by flex */\n«|#define yylex_init calc_lex_init\n»int «calc_lex_init|yylex_init»(void) { return 0; }',
  );
  expect(bound.fixed.text).toBe('int yylex_init(void) { return 0; }');
});

test.each([
  ['#line 1 "../../lib/g.y"\n', ['lib/g.y'], 'lib/g.y'],
  ['#line 1 "src/g.l"\n', [], 'src/g.l'],
  ['/* A Bison parser, made by GNU Bison 3.8.2.  */', ['src/g.y'], 'src/g.y'],
  ['#line 1 "other.c"\n', ['src/g.y'], undefined],
])('the grammar behind %j', (text, paths, grammar) => {
  expect(grammarOf('src/g.tab.c', text, paths)).toBe(grammar);
});
