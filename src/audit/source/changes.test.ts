import fc from 'fast-check';
import { expect, test } from 'vitest';
import { versions } from '../testing/index.js';
import { bindFunction, namesRedefinedIn, parseFile } from './bind-functions.js';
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
  ['logging', 'DEBUGLOG(5, «"table"|"table %i", n»);'],
  ['logging', 'printf("«n is|n:» %d", n);'],
  ['logging', 'if (n) { «return g(n);|int r = g(n); log_info("r %d", r); return r;» }'],
  ['statement', 'printf(«p|"%s", p»);'],
  ['statement', 'printf("«%s|%.8s»", p);'],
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
  ['guard logging', '«|if (n > 8) { puts("no"); free(p); return -1; }» g(n);'],
  ['guard', '«|if (log_file)» fprintf(log_file, "x");'],
  ['logging', '«|if (n > 8) puts("large");» g(n);'],
  ['guard logging', '«|if (init(p)) puts("failed");» g(n);'],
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
])('a body is %s', (expected, body) => {
  expect(matchBody('a.c', body, UPSTREAM)).toBe(expected);
});
