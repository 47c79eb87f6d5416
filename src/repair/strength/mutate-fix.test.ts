import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withSyntaxTree } from '../../code/index.js';
import { textOf } from '../patches/changed-lines.js';
import type { FixLocation } from '../tasks/meta.js';
import { changesOf } from '../testing/calls.js';
import { fixedFiles, mutantsOf } from './mutate-fix.js';

async function mutate(path: string, before: string, after: string, locations?: FixLocation[]) {
  const fix = changesOf({ [path]: after });
  const mutants = await mutantsOf(fix, await fixedFiles(changesOf({ [path]: before }), fix, locations));
  return mutants.map(({ change, changes }) => ({
    change: change.replace(`${path}:`, ''),
    text: textOf(changes.get(path)),
  }));
}
const changesIn = async (...args: Parameters<typeof mutate>) =>
  (await mutate(...args)).map(({ change }) => change);

test.each([
  ['a.py', 'def f(a, b):\n@    return g(a)\n', '    if a or b:\n        raise E()\n'],
  ['a.js', 'function f(a, b) {\n@  return g(a);\n}\n', '  if (a || b) throw new E();\n'],
  ['a.ts', 'function f(a: A, b: B) {\n@  return g(a);\n}\n', '  if (a || b) throw new E();\n'],
  ['a.go', 'package a\n\nfunc f(a, b bool) int {\n@\treturn g(a)\n}\n', '\tif a || b {\n\t\treturn 0\n\t}\n'],
  ['a.rs', 'fn f(a: bool, b: bool) -> u8 {\n@    g(a)\n}\n', '    if a || b {\n        return 0;\n    }\n'],
  ['a.c', 'int f(int a, int b) {\n@  return g(a);\n}\n', '  if (a || b) return 0;\n'],
  ['A.java', 'class A { int f(boolean a, boolean b) {\n@  return g(a);\n} }\n', '  if (a || b) return 0;\n'],
])(
  'a new check in %s is switched off whole and in each part, and still parses',
  async (path, code, check) => {
    const mutants = await mutate(path, code.replace('@', ''), code.replace('@', check));
    expect(mutants.map(({ change }) => change.replace(/^\d+: /, ''))).toEqual([
      expect.stringMatching(/^`a (or|\|\|) b` is never true$/),
      '`a` is never true',
      '`b` is never true',
    ]);
    for (const { text } of mutants)
      expect(await withSyntaxTree(path, text, (root) => root.hasError)).toBe(false);
  },
);

test('a mutant of a check refuses no input that the fix lets through', async () => {
  const { condition } = fc.letrec<{ condition: string }>((tie) => ({
    condition: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('x[0]', 'x[1]', 'x[2]'),
      tie('condition').map((inner) => `!(${inner})`),
      fc
        .tuple(tie('condition'), fc.constantFrom('&&', '||'), tie('condition'))
        .map((parts) => `(${parts.join(' ')})`),
    ),
  }));
  const inputs = Array.from({ length: 8 }, (_, bits) => [1, 2, 4].map((bit) => (bits & bit) > 0));
  const passes = (code: string, x: boolean[]): boolean =>
    new Function('x', `${code}; return f(x)`)(x) === 'used';
  const property = fc.asyncProperty(condition, fc.boolean(), async (check, refuses) => {
    const use = "  return 'used';\n";
    const body = refuses
      ? `  if (${check}) return;\n${use}`
      : `  if (${check}) {\n  use();\n  }\n  return result;\n`;
    const wrap = (inner: string) =>
      `function f(x) {\n  let result;\n  const use = () => { result = 'used'; };\n${inner}}\n`;
    const fixed = wrap(body);
    const mutants = await mutate('a.js', wrap(refuses ? use : '  use();\n  return result;\n'), fixed);
    const weakened = mutants.filter(({ change }) => change.endsWith(' true'));
    expect(weakened).not.toEqual([]);
    for (const { text } of weakened)
      for (const x of inputs.filter((each) => passes(fixed, each))) expect(passes(text, x)).toBe(true);
  });
  await fc.assert(property, { seed: 14, numRuns: 40 });
});

test('each hunk is left out, but not a comment, an import or a version', async () => {
  const before =
    'import a\n\nVERSION = "1.0"\n\ndef f(x):\n    """Old."""\n    y = x\n    log()\n    z = y\n    return z\n';
  const after = before
    .replace('import a', 'import a, b')
    .replace('1.0', '1.1')
    .replace('"""Old."""\n    y = x', '"""New."""\n    # Why.\n    y = x')
    .replace('log()', 'log(b.cut(y))')
    .replace('return z', 'return b.cut(z)');
  const mutants = await mutate('a.py', before, after);
  expect(mutants.map(({ change }) => change)).toEqual([
    '9: the hunk is left out',
    '11: the hunk is left out',
  ]);
  expect(mutants[1]?.text).toBe(after.replace('b.cut(z)', 'z'));
});

test('an old part of a condition stays, and a new list loses each of its strings', async () => {
  const before = 'def f(key):\n    if key is None:\n        raise E()\n';
  const after = before.replace('None:', 'None or key in ("a", "b"):');
  expect(await changesIn('a.py', before, after)).toEqual([
    '2: `key in ("a", "b")` is never true',
    '2: `"a"` is left out of its list',
    '2: `"b"` is left out of its list',
  ]);
});

test('what a release changes outside the places of the fault is not mutated', async () => {
  const before = 'def f(x):\n    return x\n\ndef other(y):\n    return y\n';
  const after = before.replace(/ {4}return (\w)/g, '    if bad($1):\n        raise E()\n$&');
  expect(await changesIn('a.py', before, after, [{ file: 'a.py', functions: ['f'] }])).toEqual([
    '2: `bad(x)` is never true',
  ]);
  expect(await changesIn('a.py', before, after, [{ file: 'b.py', functions: [] }])).toEqual([]);
});
