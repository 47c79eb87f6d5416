import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { scratch } from '../../testing/index.js';
import { keepDetectorTools } from '../testing/detector-tools.js';
import { cacheGraphs, graphPath } from './cache-graphs.js';
import { functionGraph } from './function-graph.js';
import { installJoern, Joern } from './joern.js';
import { parseBodies } from './parse-bodies.js';
import type { ParsedFunction } from './parsed-function.js';
import { reachingDefinitions } from './reaching-definitions.js';

let joern: Joern;
beforeAll(async () => {
  keepDetectorTools();
  joern = new Joern(await installJoern(() => {}));
});
afterAll(() => joern.close());

const parse = async (body: string) => (await parseBodies(joern, [body]))[0] as ParsedFunction;
const graphOf = async (body: string) => functionGraph(await parse(body));

// Each statement is a line, from line 2. The numbers are the lines whose definitions reach `use`.
it.each([
  ['a later definition', ['x = 1;', 'x = 2;', 'use(x);'], [3]],
  ['a use before the definition', ['int y;', 'use(y);', 'y = 1;'], [2]],
  ['both branches', ['if (c) x = 1;', 'else x = 2;', 'use(x);'], [2, 3]],
  ['one branch', ['if (c) x = 1;', 'use(x);'], [1, 2]],
  ['a while loop', ['x = 1;', 'while (c) {', 'use(x);', 'x++; }'], [2, 5]],
  ['a do loop', ['x = 1;', 'do { x = 2; } while (c);', 'use(x);'], [3]],
  ['continue', ['for (x = 0; c;', 'x += 2) {', 'use(x);', 'x = 5; continue; }'], [2, 3]],
  ['break', ['while (c) {', 'x = 1; if (c) break;', 'x = 2; }', 'use(x);'], [1, 3, 4]],
  ['a goto forwards', ['x = 1;', 'if (c) goto out;', 'x = 2; return;', 'out: use(x);'], [2]],
  ['a global', ['if (c) { g = 1; }', 'else { g = 2; }', 'use(g);'], [2, 3]],
  ['a goto backwards', ['x = 1;', 'again: use(x);', 'x = 2;', 'if (c) goto again;'], [2, 4]],
  [
    'a fall through',
    ['switch (c) {', 'case 0: x = 1; break;', 'case 1: x = 2;', 'case 2: use(x); }'],
    [1, 4],
  ],
  ['a default', ['switch (c) {', 'case 0: x = 1; break;', 'default: x = 2; }', 'use(x);'], [3, 4]],
  ['a return', ['if (c) { x = 1; return; }', 'use(x);'], [1]],
  ['a shadowed name', ['x = 1;', '{ int x = 2; }', 'use(x);'], [2]],
  ['an address', ['x = 1;', 'fill(&x);', 'use(x);'], [2, 3]],
  ['a field', ['s->a = 1;', 's->b = 2;', 'use(s->a);'], [2]],
  ['elements', ['t[0] = 1;', 't[1] = 2;', 'use(t[c]);'], [2, 3]],
  ['a compound assignment', ['x = 1;', 'x |= 2;', 'use(x);'], [3]],
])('finds the definitions that reach a use past %s', async (_, lines, expected) => {
  const parsed = await parse(['void f(int x, int c) {', ...lines, '}'].join('\n'));
  const argument = parsed.nodes.findIndex(({ name }) => name === 'use') + 1;
  const reaching = reachingDefinitions(parsed).filter(([, use]) => use === argument);
  expect(reaching.map(([definition]) => parsed.nodes[definition].line).sort()).toEqual(expected);
});

it('gives the abstract facts of definitions, and the flow between statements', async () => {
  const { flow } = await graphOf('void f(int n) { char *p = 0; if (n > 1) p = malloc(10 * n); use(p); }');
  expect(flow.facts).toEqual([
    null,
    ['', 'char*', '0', ''],
    null,
    ['malloc', 'char*', '10', 'multiplication'],
    null,
    null,
  ]);
  expect(flow.edges.map((edge) => edge.join('>')).sort()).toEqual(['0>1', '1>2', '2>3', '2>4', '3>4', '4>5']);
});

it('gives each node its tokens, and links the leaves in order', async () => {
  const { kinds, tokens, spans, order } = await graphOf('int f(void) { return a + g(b); }');
  const text = (node: number) => tokens.slice(...spans[node]).join(' ');
  expect(text(kinds.indexOf('addition'))).toBe('addition a g b');
  expect(order.map((edge) => edge.map(text))).toContainEqual(['a', 'b']);
});

it.each([
  'static int __init f(void)\n{ work(1); }',
  'SYSCALL_DEFINE2(f, int, a, char __user *, b)\n{ work(1); }',
  'f(int a)\n{ work(1); }',
  'int b) __releases(RCU)\n{ work(1); }',
  'void A::f(const std::string& a) const { work(1); }',
  'A(int a) : a_(a) { work(1); }',
])('reads %j', async (body) => {
  expect((await graphOf(body)).tokens).toContain('work');
});

it('gives the same graph with a byte order mark, CRLF and comments', async () => {
  const body = 'int f(int a)\n{\n  a++;\n  return a;\n}\n';
  const saved = `\uFEFF/* { */\n${body.replace('++;', '++; // more')}`.replaceAll('\n', '\r\n');
  expect(await graphOf(saved)).toEqual(await graphOf(body));
});

it('reads the first branch of a conditional, unless it is switched off', async () => {
  const lines = ['#ifdef A', 'a();', '#else', 'b();', '#endif', '#if 0', 'c();', '#elif D', 'd();', '#endif'];
  const { tokens } = await graphOf(['void f(void) {', ...lines, '}'].join('\n'));
  expect(tokens.filter((token) => /^[a-d]$/.test(token))).toEqual(['a', 'd']);
});

it('reads no file that a body includes', async () => {
  const header = join(scratch({ 'secret.h': '#define VALUE 424242\n' }), 'secret.h');
  const { tokens } = await graphOf(`# /**/ include "${header}"\nint f(void) { return VALUE; }`);
  expect(tokens).toContain('VALUE');
  expect(tokens).not.toContain('424242');
});

it('builds a body once, whatever stands beside it, and remembers those without a graph', async () => {
  const long = `int f(void) { ${'g();'.repeat(50_000)} }`;
  const bodies = ['int f(void) { return g(); }', 'int f(void) { return 2; }', '', 'def f(): pass', long];
  expect(await cacheGraphs([...bodies, bodies[0]], () => {})).toEqual({ built: 5 });
  expect(await cacheGraphs(bodies, () => {})).toEqual({ built: 0 });
  const stored = bodies.map((body) => JSON.parse(gunzipSync(readFileSync(graphPath(body))).toString()));
  expect(stored).toEqual([await graphOf(bodies[0]), await graphOf(bodies[1]), null, null, null]);
});
