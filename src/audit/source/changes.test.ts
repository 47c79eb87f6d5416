// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are JavaScript under test
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFile } from '../../cases/index.js';
import { isInert, onlyPrints } from '../model/binding.js';
import { versions } from '../testing/index.js';
import { bindFunction, namesRedefinedIn } from './bind-functions.js';
import { matchBody } from './body-match.js';

async function changesOf(path: string, text: string) {
  const file = await parseFile(path, ...versions(text));
  const code = file.before.functions.find(({ name }) => name === 'f');
  return (await bindFunction(file, code as NonNullable<typeof code>, namesRedefinedIn([file]))).changes;
}
const kinds = async (path: string, text: string) =>
  [...new Set((await changesOf(path, text)).map(({ kind }) => kind))].join(' ');
const inFunction = (body: string) => `int limit, other;\nint f(char *p, int n) {\n${body}\nreturn 0;\n}\n`;

test.each([
  ['cosmetic', 'g(n);«| /* why */»'],
  ['cosmetic', 'g(p,«|\n   » n);'],
  ['cosmetic', 'if (n) «g(n);|{ g(n); }»'],
  ['cosmetic', 'int «i|count» = n; g(«i|count»);'],
  ['cosmetic', '«|const »int k = n; g(k);«| (void)p;»'],
  ['cosmetic', '«n++|n += 1»;'],
  ['cosmetic', 'if (n) { «return g(n);|int r = g(n); return r;» }'],
  ['logging', '«|fprintf(stderr, "n=%d", n);» g(n);'],
  ['logging', '«|if (verbose) { LOG_DEBUG("n=%d", n); }» g(n);'],
  ['logging', '«|\n#ifdef DEBUG\nputs("in");\n#endif\n» g(n);'],
  ['logging', '«|pr_err("n=%d", n);» g(n);'],
  ['logging', 'DEBUGLOG(5, «"table"|"table %i", n»);'],
  ['logging', 'fprintf(stderr, "«n is|n:» %d", n);'],
  ['logging', 'if (n) { «return g(n);|int r = g(n); log_info("r %d", r); return r;» }'],
  ['statement', 'fprintf(stderr, "%s", «p|q»);'],
  ['statement', 'fprintf(stderr, "«%s|%.8s»", p);'],
  ['statement', '«log_info("key %s", p);|»'],
  ['statement', 'printf("<b>%s</b>", «p|escape(p)»);'],
  ['logging', 'DBG(1, («"n %d", n|"n is %d of %d", n, limit»));'],
  ['statement', '«|log_lock(p);» g(n);'],
  ['statement', '«|free(p);» g(n);'],
  ['statement', '«g(p); h(p);|h(p); g(p);»'],
  ['statement', 'if (n) «g(p); h(p);|{ g(p); h(p); }»'],
  ['statement', 'g(«limit|other»);'],
  ['constant', '«|CHECK_LOG(n, "bad");» g(n);'],
  ['guard', '«|if (p)» printf("%s", p);'],
  ['guard logging', '«|if (n > 8) { log_info("no"); free(p); return -1; }» g(n);'],
  ['guard', '«|if (log_file)» fprintf(log_file, "x");'],
  ['logging', '«|if (n > 8) log_info("large");» g(n);'],
  ['guard logging', '«|if (init(p)) log_info("failed");» g(n);'],
  ['type', '«char|int» r = g(n); return r;'],
  ['guard', 'if (n > 8«| && p») g(n);'],
  ['guard', '«g(n);|if (g(n) < 0) return -1;»'],
  ['bound', 'if (n «>|>=» 8) return -1;'],
  ['bound', 'if (n > «64|8») return -1;'],
  ['bound', 'for (int i = 0; i «<=|<» n; i++) p[i] = 0;'],
  ['bound', '«if (n > 8) return -1;|» g(n);'],
  ['bound', '«strcpy(p, q)|strncpy(p, q, sizeof p)»;'],
  ['constant', 'char b[«8|16»]; g(b);'],
  ['constant', 'p = malloc(n«| + 1»);'],
  ['constant', 'free(p);«| p = NULL;»'],
  ['type', '«int|size_t» k = n; g(k);'],
  ['type', '«Small|Large» k = n; g(k);'],
])('C, %s: %s', async (expected, body) => {
  expect(await kinds('a.c', inFunction(body))).toBe(expected);
});

test.each([
  ['a.c', 'int f(«int|unsigned» n) { return n; }', 'type'],
  ['a.c', 'int f(int «n|count») { return «n|count»; }', 'cosmetic'],
  ['a.c', '#define CAP «8|16»\nint f() { char b[CAP];«| /* room */» }', 'cosmetic context'],
  ['a.c', 'struct s {\n  «short|long» len;\n};\nint f(struct s *p) { return p->len; }', 'context'],
  ['a.c', '#define CAP «8|16»\nint g(«int|long» n);\nint f() { return g(1);«| /* one */» }', 'cosmetic'],
  ['a.py', 'def f(p):\n«|    """Reads."""\n    logger.debug("p %s", p)\n»    return p\n', 'logging'],
  ['a.py', 'def f(p):\n«|    if ".." in p:\n        raise ValueError(p)\n»    return p\n', 'guard'],
  ['a.py', 'def f(p):\n    if p:\n        g(p)\n«|    »    h(p)\n    return p\n', 'statement'],
  ['a.py', 'def f(p):\n    if not p«| or ".." in p»:\n        return 0\n', 'bound'],
  ['a.js', 'class A { f(p) {«| console.log("p", p);» return p } }', 'logging'],
  ['a.js', 'const f = (p) => p.replace(«/a/|/a/g», "");', 'constant'],
  ['a.cpp', 'int f(int n) {«| std::cerr << "n " << n << std::endl;» return n; }', 'logging'],
])('%s: %s', async (path, text, expected) => {
  expect(await kinds(path, text)).toBe(expected);
});

const def = (body) => `def f(p):\n${body.replace(/^/gm, '    ')}\n`;
const go = (body, above = '') => `package a\n${above}\nfunc f(p any) {\n${body}\n}\n`;
const js = (body) => `function f(p) {\n${body}\n}\n`;
const isInertIn = async (path, text) => {
  const changes = await changesOf(path, text);
  return changes.length > 0 && changes.every(isInert);
};

test.each([
  ...[
    '«|static »int k = 0; g(&k);',
    '«|volatile »int k = 0; g(&k);',
    '«|unsigned »char k = *p; g(k);',
    'printf(«p|"%s", p»);',
    'syslog(LOG_INFO, «p|"%s", p»);',
    'fprintf(stderr, "%s %d", p«|, n»);',
    '«|printf("X-Frame-Options: DENY");» g(n);',
    '«|fprintf(out, "</b>");» g(n);',
    'pr_info("at «%p|%pK»", p);',
    '«pr_err|pr_err_ratelimited»("bad");',
    '«|fflush(stdout);» g(n);',
    '«|fprintf(stderr, "%d", clamp(&n));» g(n);',
    '«|fprintf(stderr, "%d", n--);» g(n);',
    '«|fprintf(stderr, "ab%n", &n);» g(n);',
    '«|log_rotate("daily");» g(n);',
    '«|LOG_ERROR("bad");» g(n);',
    '«free(p); log_info("%s", p);|log_info("%s", p); free(p);»',
    '«|if (verbose)» log_info("key %s", p);',
    '«log_info|log_debug»("key %s", p);',
    'if («|s && »s->debug) log_info("in");',
    'if (n) «FREE_BOTH(p);|{ FREE_BOTH(p); }»',
    'if (n) «g(p); h(p);|{ g(p); h(p); }»',
    '«FOR_EACH(p) { g(p); } h(p);|FOR_EACH(p) { g(p); h(p); }»',
    '«{ int limit = 1; } limit = 2;|{ int limit = 1; limit = 2; }»',
    'int «len|size» = 0; g(«len|size», s->«len|size»);',
    '{ int «a|b» = 0; } g(«a|b»);',
    'if (n) { «return g(n);|char r = g(n); return r;» }',
    'if (n) { «return g(n);|static int r = g(n); return r;» }',
    '«|(void)RESET;» g(n);',
    'g("a«| » // b");',
  ].map((body) => ['a.c', inFunction(body)]),
  ['a.c', '#define LOG(m) do { puts(m); return -1; } while (0)\nint f() { «|LOG("x");» return 0; }'],
  ['a.c', 'void log_info(char *m) { exit(1); }\nint f() { «|log_info("x");» return 0; }'],
  ['a.c', '#define two(p) g(p); h(p)\nint f(int n) { if (n) «two(n);|{ two(n); }» }'],
  ['a.c', '#define A «8|16»\n#define B (A + 1)\nint f() { char b[B];«| /* room */» }'],
  ['a.c', '«|#define strcpy safe_copy\n»int f(char *p) { strcpy(p, p);«| /* safe */» }'],
  ['a.cpp', 'int f() { «|const »Text t = g(); return use(t); }'],
  ['a.cpp', 'int f() { «{ Lock l(m); } g();|{ Lock l(m); g(); }» }'],
  ['a.cpp', 'int f() { «|std::cerr << reset();» return 0; }'],
  ['a.cpp', 'int f() { return g(R"(" // «a|b»\n)"); }'],
  ['a.h', 'int f(«|const »Text &t) { return use(t); }'],
  ...[
    '«|const »user = p;',
    '«var|let» i = 0; g(() => i);',
    '«|"use strict";» p.x = 1;',
    'p «++|+= 1»;',
    'return«\n| »p;',
    'g(() => { return«\n| »p; });',
    'g(p)«|;»\n[1].map(g);',
    'return `«| »${p}`;',
    'return `//«a|b»`;',
    'return /\\/*«a|b»*/;',
    'return <b>«| »{p}</b>;',
    'const «a|b» = 1; return p.«a|b»;',
    'const «a|b» = 1; return { «a|b» };',
    'const «a|b» = 1; return `${a}`;',
    '«{ let a = 1; } a = 2;|{ let a = 1; a = 2; }»',
    '«|console.log("p", p.shift());»',
    '«|console.log("p", await p);»',
    'console.log(«p|"%s", p», 1);',
    '«|res.log("x");»',
    'console.«trace|error»("failed");',
  ].map((body) => ['a.js', js(body)]),
  ['a.js', 'const f = (p) => «p|{ p }»;'],
  ['a.js', '«|"use strict";\n»function f(p) { p.x = 1;«| // frozen\n» }'],
  ['a.js', 'const { «exec|execFile: exec» } = require("x");\nfunction f(p) { exec(p);«| // safe\n» }'],
  ...[
    'p «= p + 1|+= 1»',
    '«|const = 1»\nreturn p',
    'f"{p«|.check()»}"',
    '«|logger.debug("%s", p.pop())»\nreturn p',
    'logger.info("«%s|%r»", p)',
    'logger.«exception|error»("failed")',
    '«|print("Content-Type: text/plain")»\nreturn p',
    '«a|b» = 1\nreturn g(«a|b»=«a|b»)',
    '«a|b» = 1\nreturn locals()',
    'global «a|b»\n«a|b» = 1',
    'return """\n# «a|b»\n"""',
    'return 7 // «2|3»',
  ].map((body) => ['a.py', def(body)]),
  ['a.py', def('class K:\n    if p:\n        a()\n    «    b()|b()»')],
  ['a.py', '«|@login_required\n»def f(p):\n    return p«|  # checked»\n'],
  ['a.py', '@limit(«100|10»)\ndef f(p):\n    return p\n'],
  ['a.py', '«|async »def f(p):\n    return p\n'],
  ['a.py', 'def f(«shell|safe»):\n    return «shell|safe»\n'],
  ['a.py', 'from yaml import «load|safe_load as load»\ndef f(p):\n    return load(p)«|  # safe»\n'],
  ['a.py', 'class A:\n    cap = «9|1»\n    def f(self):\n        return self.cap«|  # small»\n'],
  ...[
    '«|log.Fatal("bad")»\ng(p)',
    '«|log.Print(p.name)»\ng(p)',
    '«|log.Printf(p)»\ng(p)',
    'log.Printf("«%s|%q»", p)',
    '«|defer »g(p)',
    'x «:=|=» g(p)',
    '«a|b» := 1\ng(T{«a|b»: «a|b»})',
    '«a|b» := «a|b» + 1\ng(«a|b»)',
    'if p {\ng(1)\n«}\ng(2)|g(2)\n}»',
    '«{\np := 1\n}|p := 1»\ng(p)',
    'switch p {\ncase 1:\n«g(1)\ncase 2:|case 2:\ng(1)»\n}',
    'go func() {\nreturn« |\n»g()\n}()',
    'g(`a« |  »b`)',
  ].map((body) => ['a.go', go(body)]),
  ['a.go', go('g(p)«| // same»', '«|//go:build linux»')],
  ['a.go', go('rand.Read(p)«| // same»', 'import "«math|crypto»/rand"')],
  ['a.go', go('g(b)«| // same»', 'const (\na = iota\n«|c\n»b\n)')],
  ['a.go', go('g(p.size)«| // same»', 'type T struct {\nsize «int8|int»\n}')],
])('not inert in %s: %s', async (path, text) => {
  const changes = await changesOf(path, text);
  expect(changes.filter((change) => !isInert(change))).not.toEqual([]);
});

test.each([
  ['a.c', inFunction('#line «10|17» "g.y"\ng(n);')],
  ['a.c', inFunction('«|log_debug("%d", n);» int «a|b» = n; log_info("%d", «a|b»);')],
  ['a.c', 'int f(char *p« _U_|») { return 0; }'],
  ['a.go', go('«a|b» := p«| // why»\n«|log.Printf("got %d", p)»\ng(«a|b»)')],
  ['a.go', go('«|if debug {\nlog.Print("here")\n}»\ng(T{})', 'type T struct {\nsize int\n«|more int»\n}')],
  ['a.js', js('g(p)«|;» «|// why»\nif (p) «h(p)|{ h(p); }»')],
  ['a.js', js('const «a|b» = p; return «a|b».x;')],
  ['a.js', js('«return g(p);|const r = g(p); logger.debug("got", r); return r;»')],
  ['a.js', '«|const { b } = require("b");\n»function f(p) { return p;«| // same\n» }'],
  ['a.py', 'def f(p):\n«  |    »«a|b» = p«|  # why»\n«  |    »return «a|b».x\n'],
  ['a.py', def('«|print(f"p {p!r}", file=sys.stderr)»\nreturn p')],
  ['a.py', 'from a import b«|, c»\n@cached\ndef f(p):\n    return b(p)«|  # same»\n'],
])('inert in %s: %s', async (path, text) => {
  expect(await isInertIn(path, text)).toBe(true);
});

test('new output is no logging, and is marked as a change that only prints', async () => {
  const prints = async (body) => (await changesOf('a.c', inFunction(body))).every(onlyPrints);
  expect(await prints('«|printf("hello");» g(n);')).toBe(true);
  expect(await prints('«|printf("hello"); free(p);» g(n);')).toBe(false);
  expect(await prints('printf(«p|"%s", p»);')).toBe(false);
});

test("a Python body's indentation is part of it, and its decorators need not be", async () => {
  const upstream = '@route("/")\n    def f(p):\n        if p:\n            g()\n        h()';
  expect(await matchBody('a.py', 'def f(p):\n  if p:\n    g()\n  h()  # last', upstream)).toBe('cosmetic');
  expect(await matchBody('a.py', 'def f(p):\n  if p:\n    g()\n    h()', upstream)).toBe('different');
});

test('only a guard that leaves has a known rejecting branch', async () => {
  const rejectsOn = async (body: string) => (await changesOf('a.c', inFunction(body)))[0]?.rejects_on;
  expect(await rejectsOn('«|if (n > 8) goto out;» g(n);')).toBe('true');
  expect(await rejectsOn('«|if (n < 8)» g(n);')).toBe('either');
  expect(await rejectsOn('«|if (!(n < 8 && p)) return 1;» g(n);')).toBe('either');
});

test('an edit of what a function does is never inert', async () => {
  const statement = fc.constantFrom(
    'g(n);',
    'n = n * 2;',
    'p[n] = 0;',
    'free(p);',
    'if (n) return 1;',
    'while (n) { n--; }',
    'if (p) { h(p); } else { g(1); }',
  );
  const body = fc.array(statement, { maxLength: 4 }).map((statements) => statements.join('\n'));
  await fc.assert(
    fc.asyncProperty(body, body, async (before, after) => {
      fc.pre(before !== after);
      expect(await kinds('a.c', inFunction(`«${before}|${after}»`))).not.toMatch(/cosmetic|logging|^$/);
    }),
  );
});

const UPSTREAM =
  'static int\nf(int n)\n{\n\t// Checked by the caller.\n\tg("a // b");\n\th(n);\n\treturn n;\n}';

test.each([
  ['identical', `${UPSTREAM.replaceAll('\n', '\r\n')}\n`],
  ['cosmetic', UPSTREAM.replace('\t// Checked by the caller.\n', '').replaceAll('\t', ' ')],
  ['cosmetic', UPSTREAM.replace('static int\n', '')],
  ['truncated', UPSTREAM.replace('\th(n);\n', '')],
  ['truncated', UPSTREAM.slice(0, -8)],
  ['different', UPSTREAM.replace('\th(n);\n', '\th(n);\n\th(n);\n')],
  ['different', UPSTREAM.replace('// b', '// c')],
])('a body is %s', async (expected, body) => {
  expect(await matchBody('a.c', body, UPSTREAM)).toBe(expected);
});
