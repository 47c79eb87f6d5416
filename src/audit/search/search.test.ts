import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { scratch } from '../../testing/index.js';
import { commandFor, optionsIn, parseCall, usageInSource } from './calls.js';
import { callOf } from './function-calls.js';
import { readGivenInputs } from './given-inputs.js';
import { prototypesIn } from './prototypes.js';
import { samplesOf } from './seeds.js';
import { stockSeeds } from './stock-seeds.js';

function folderOf(files: Record<string, string>) {
  const root = scratch();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(join(root, path, '..'), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

test('a usage text gives its options, and not its hyphenated words', () => {
  const usage = 'usage: show [-v|-q] [--depth=N] -f FILE\n  -h, --help  a read-only list\n  --in FILE';
  expect(optionsIn(usage)).toEqual(['-v', '-q', '--depth=', '-f', '--in']);
});

test.each([
  ['./bin/show -v {input}', './bin/show -v .witness/a.bin </dev/null'],
  [`show "it's" --in={input}`, `./show 'it'"'"'s' --in=.witness/a.bin </dev/null`],
  ['./show < {input}', './show <.witness/a.bin'],
])('`%s` is a call', (command, replayed) => {
  const call = parseCall(command);
  expect(call && commandFor(call, '.witness/a.bin')).toBe(replayed);
});

test.each(['./show', 'cat {input} | ./show', './show {input}; true', './show "{input}'])(
  '`%s` is no call',
  (command) => expect(parseCall(command)).toBeUndefined(),
);

const HEADER = `# 1 "/usr/include/stdio.h" 1 3
int puts(const char *s);
# 2 "./p.h" 2
typedef struct context { int (*hook)(const char *); struct { int a; } inner; } context;
static inline int twice(const char *text) { if (text) { return 2; } return 0; }
typedef int reader(const char *text);
context *context_new(void);
`;

function callFor(declaration: string) {
  const all = prototypesIn(`${HEADER}${declaration};\n`);
  expect(all.map(({ name }) => name)).toEqual(['context_new', 'f']);
  return all[1] && callOf(all[1], all)?.body;
}

test.each([
  ['__attribute__((visibility("default"))) void *f(const char *text)', 'f(vt_text());'],
  ['int f(const unsigned char in[], size_t)', 'result = f(vt_bytes(), size);'],
  ['void f(int size, void *data)', 'f(size, vt_bytes());'],
  [
    'void f(context *c, const char *path, char **error)',
    'f(context_new(), vt_path(), (void *)&(void *){0});',
  ],
  [
    'size_t f(void *to, size_t capacity, const void *from, size_t size, int level)',
    'result = f(vt_output(capacity), capacity, vt_bytes(), size, size % 2);',
  ],
  [
    'void f(char *to, unsigned long *length, const char *from)',
    'f(vt_output(capacity), &(unsigned long){capacity}, vt_text());',
  ],
])('%s gets its arguments', (declaration, body) => expect(callFor(declaration)).toBe(body));

test.each([
  ['no input', 'int f(context *c)'],
  ['a buffer of unknown size', 'void f(char *to, const char *from)'],
  ['bytes of unknown size', 'void f(const uint8_t *key)'],
  ['an offset', 'int f(const char *text, size_t size, int offset)'],
  ['a number that may not be the size', 'int f(const char *text, int index)'],
  ['a format', 'int f(const char *format)'],
  ['an object that nothing makes', 'int f(struct other *o, const char *text)'],
])('a function with %s is not called', (_, declaration) => expect(callFor(declaration)).toBeUndefined());

test('samples that are named like the changed code come first, and build files are none', () => {
  const files = {
    'tests/a.png': 'a',
    'tests/b.png': 'bb',
    'tests/large.tga': 'ccc',
    'tests/a.gif': 'dddd',
    'tests/run.sh': 'x',
    'tests/t.c': 'x',
    'tests/Makefile.am': 'x',
    'tests/empty.bin': '',
    README: 'x',
    configure: 'x',
  };
  const samples = samplesOf(folderOf(files), Object.keys(files), ['src/read_tga.c']);
  expect(samples.map(({ name }) => name)).toEqual([
    'tests/large.tga',
    'tests/a.png',
    'tests/a.gif',
    'tests/b.png',
  ]);
});

test('stock seeds state their own lengths', () => {
  const seed = (extension: string) =>
    stockSeeds().find(({ name }) => name.endsWith(extension))?.content ?? Buffer.alloc(0);
  expect(seed('.wav').readUInt32LE(4) + 8).toBe(seed('.wav').length);
  expect(seed('.bmp').readUInt32LE(2)).toBe(seed('.bmp').length);
  expect(seed('.png').subarray(-4).toString('hex')).toBe('ae426082');
  const jp2 = seed('.jp2');
  const tile = jp2.indexOf('ff90', 0, 'hex');
  expect(jp2.subarray(tile + jp2.readUInt32BE(tile + 6)).toString('hex')).toBe('ffd9');
  expect(gunzipSync(seed('.gz'))).toEqual(seed('.txt'));
});

test('given inputs are read from files and folders, and refused with a reason', () => {
  const root = folderOf({ 'one.bin': '\0', 'more/two.bin': 'b', 'large/x': 'x'.repeat(5 * 2 ** 20) });
  expect(readGivenInputs([join(root, 'one.bin'), join(root, 'more')])).toEqual([
    { name: 'one.bin', base64: 'AA==' },
    { name: 'two.bin', base64: 'Yg==' },
  ]);
  expect(() => readGivenInputs([join(root, 'absent')])).toThrow(/absent does not exist/);
  expect(() => readGivenInputs([scratch()])).toThrow(/holds no file/);
  expect(() => readGivenInputs([join(root, 'large')])).toThrow(/at most 4 MiB/);
});

test("a program's source names options that its help leaves out", () => {
  const source = `static struct option known[] = { {"strict", no_argument, 0, 's'}, {"help", 0, 0, 'h'}, {0} };
static my_opt_t more[] = { {OPT_DEPTH, "max-depth", HAS_VALUE}, {-1, 0, 0} };
static struct colour colours[] = { {"red", 1} };
int main(int argc, char **argv) {
  if (!strncmp(argv[1], "--mode=", 7)) puts("a - b");
  return getopt_long(argc, argv, "+vo:", known, 0);
}`;
  expect(optionsIn(usageInSource(source))).toEqual(['--strict', '--max-depth', '-v', '-o', '--mode=']);
});
