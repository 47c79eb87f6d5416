import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFile } from '../../cases/index.js';
import { inlineTests, withTestsOf } from '../../code/index.js';
import { versions } from '../testing/index.js';
import { bindFunction, namesRedefinedIn } from './bind-functions.js';
import { findLabelled } from './bind-label.js';

async function kinds(path, text) {
  const file = await parseFile(path, ...versions(text));
  const code = file.before.functions.find(({ name }) => name === 'f');
  const { changes } = await bindFunction(file, code, namesRedefinedIn([file]));
  return [...new Set(changes.map(({ kind }) => kind))].join(' ');
}

test.each([
  ['cosmetic', 'if (n > 0) «g(n);|{ g(n); }» «|/* why */»'],
  ['cosmetic', 'int «i|count» = n; g(«i|count»);'],
  ['statement', 'int «i|count» = n; g(this.«i|count»);'],
  ['logging', '«|if (log.isDebugEnabled()) { log.debug("n is " + n); }» g(n);'],
  ['logging', 'LOG.info("«n|size» {}", n);'],
  ['statement', '«LOG.info("key {}", p);|»'],
  ['constant', '«|log.debug("first " + p.next());» g(n);'],
  ['constant', '«|log.debug("each " + 9 / n);» g(n);'],
  ['guard', 'for (String s : p) { «|if (s == null) throw new E();» g(s); }'],
  ['guard', 'switch (n) { case 1: «|if (p == null) return;» g(p); }'],
  ['statement', '«g(p);|synchronized (p) { g(p); }»'],
  ['statement', 'synchronized (p) { g(p); «} h(p);|h(p); }»'],
  ['type', '«int|long» k = n; g(k);'],
])('Java, %s: %s', async (expected, body) => {
  expect(await kinds('A.java', `class A {\nvoid f(P p, int n) {\n${body}\n}\n}\n`)).toBe(expected);
});

test.each([
  ['cosmetic', 'g(n);«| // why\n»'],
  ['logging', '«|log::debug!("{n} of {}", p.size);» g(n);'],
  ['statement', '«debug!("key {p}");|»'],
  ['bound', '«|debug!("{}", p[n]);» g(n);'],
  ['constant', '«|error!("no");» g(n);'],
  ['guard', 'match n { 1 => { «|if p.is_empty() { return; }» g(p); } _ => {} }'],
  ['statement', '«|assert_eq!(n, p.size);» g(n);'],
  ['statement', '«|{» let held = lock(); g(n); «|}» h(n);'],
  ['type', 'let «_|_held» = lock(); g(n);'],
  ['statement', 'run(|| { g(n)«|;» });'],
])('Rust, %s: %s', async (expected, body) => {
  const found = await kinds('a.rs', `fn f(p: P, n: u8) {\n${body}\n}\n`);
  expect(found).toBe(expected);
});

test.each([
  ['context', 'A.java', 'class A { static final int MAX = «9|8»; int f() { return MAX; } }'],
  [
    'context',
    'A.java',
    'class A { static { DENIED.add("a");«| DENIED.add("b");» } int f() { return g(DENIED); } }',
  ],
  [
    'context',
    'A.java',
    'import «java.util|safe».Random; class A { int f() { return new Random().next(); } }',
  ],
  ['', 'A.java', 'class A { int other = «9|8»; int f() { return 1; } }'],
  ['context', 'a.rs', 'struct S { size: «u8|u32» } fn f(s: S) { g(s.size) }'],
  ['context', 'a.rs', '«|#[cfg(unix)]» fn f() { g() }'],
  ['', 'a.rs', 'use x::{g«|, h»}; fn f() { g() } #[cfg(test)] mod tests { «|use y::g;» }'],
])('what stands around a function is "%s" in %s: %s', async (expected, path, text) => {
  expect(await kinds(path, text)).toBe(expected);
});

test('an overload stays paired with the one that has its parameters', async () => {
  const text = 'class A { «|A(long n) { h(n); }» A(int n) { «g|h»(n); } A(String s) { «g|h»(s); } }';
  const { changed } = await parseFile('A.java', ...versions(text));
  expect(
    changed.map(({ before, after }) => [before, after].map((code) => code?.text.split(' {')[0])),
  ).toEqual([
    ['A(int n)', 'A(int n)'],
    ['A(String s)', 'A(String s)'],
    [undefined, 'A(long n)'],
  ]);
});

test.each([
  ['a.rs', 'Stack::push', 'impl<T> Queue<T> { fn push() {} }\nimpl<T> Stack<Box<T>> { fn push() {} }'],
  ['a.rs', 'Read::get', 'fn get() {}\ntrait Read { fn get() {} }'],
  ['A.java', 'Kind.of', 'class A { void of() {} }\nenum Kind { X; void of() {} }'],
])('in %s, the label %s finds its function', async (path, name, text) => {
  const found = await findLabelled({ function: name }, [await parseFile(path, text, text)]);
  expect(found.code.startLine).toBe(2);
});

const SOURCE = [
  "fn a() -> char { '{' }",
  'fn b<\'x>(s: &\'x str) { g("#[test] fn }", r#""{"#); }',
  '/* #[cfg(test)] /* { */ */ fn c() {}',
  '#[cfg(not(test))]\nfn d() {}',
  '#[cfg(any(test, fuzzing))]\nfn e() {}',
  'struct S { #[cfg(test)] seen: u8 }',
];
const TESTS = [
  '#[cfg(test)]\nmod tests { #[test] fn t() { g("}"); } }',
  '/// Why.\n#[should_panic]\n#[tokio::test(start_paused = true)]\nasync fn u(x: [u8; 2]) {}',
  '#[cfg(all(unix, test))]\npub(crate) use x::{y, z};',
];

test("a Rust file takes another version's tests, and its source stays on the same lines", () => {
  const file = fc.shuffledSubarray([...SOURCE, ...TESTS]);
  const testsOf = (text) => inlineTests('a.rs', text).map(({ start, end }) => text.slice(start, end));
  fc.assert(
    fc.property(file, file, (old, now) => {
      const [text, other] = [old.join('\n'), now.join('\n')];
      expect(testsOf(text)).toEqual(old.filter((item) => TESTS.includes(item)));
      const joined = withTestsOf('a.rs', text, other);
      expect(testsOf(joined).sort()).toEqual(testsOf(other).sort());
      const lineOf = (whole, item) => whole.split(item)[0].split('\n').length;
      for (const item of old.filter((one) => SOURCE.includes(one)))
        expect(lineOf(joined, item)).toBe(lineOf(text, item));
    }),
    { seed: 1 },
  );
});
