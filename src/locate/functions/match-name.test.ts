import { expect, test } from 'vitest';
import { seededRandom } from '../../stats/index.js';
import { listFunctions } from './list-functions.js';
import { matchName } from './match-name.js';

const SOURCES = {
  'a.go': `package a
func (s *Server) Handle(w Writer) {}
func (c Cache[K]) Handle() {}
func Handle() {}
func (s *Server) Close() {}
`,
  'A.java': `class A {
  A() {}
  void parse(String text) {}
  void parse(Map<String, Integer> map, int depth) {}
  void parse() {}
  class B { void run() {} }
}
`,
  'a.js': `exports.send = function write() {};
Reply.prototype.end = function () {};
class Door { #open() {} [Symbol.iterator]() {} }
module.exports = function () {};
`,
  'a.ts': 'export const load = async <T>(name: string) => name;\n',
  'a.py': `class Loader:
    @overload
    def load(self, a: int): ...
    def load(self, a):
        def inner():
            pass
`,
  'a.rs': `impl<T> Read for Reader<T> { fn read(&self) {} }
pub(crate) fn open() {}
`,
  'a.c': 'static char *copy(const char *from)\n{\n  return 0;\n}\n',
  'a.cpp': `namespace n {
int Buffer::operator[](int i) { return 0; }
bool Buffer::operator<(int i) { return 0; }
Buffer::~Buffer() {}
Buffer::Buffer() {}
}
`,
};

async function matched(path, name, line) {
  const found = matchName(await listFunctions(path, SOURCES[path]), { name, line });
  return found.map(({ id }) => id.slice(path.length + 2));
}

test.each([
  ['a.go', 'Server.Handle', ['Server.Handle']],
  ['a.go', '(*Server).Handle', ['Server.Handle']],
  ['a.go', 'a.(*Server).Handle', ['Server.Handle']],
  ['a.go', 'func (s *Server) Handle(w Writer)', ['Server.Handle']],
  ['a.go', '(c Cache[K]) Handle', ['Cache.Handle']],
  ['a.go', 'Handle', ['Handle']],
  ['a.go', 'a.Handle', ['Handle']],
  ['a.go', 'Close()', ['Server.Close']],
  ['a.go', 'Cache.Close', []],
  ['a.go', 'Server', []],
  ['a.go', 'close', []],
  ['a.go', '*', []],
  ['A.java', 'parse', ['A.parse@3', 'A.parse@4', 'A.parse@5']],
  ['A.java', 'org.x.A#parse(String)', ['A.parse@3']],
  ['A.java', 'void parse(Map<String, Integer> map, int depth)', ['A.parse@4']],
  ['A.java', 'A.parse@4', ['A.parse@4']],
  ['A.java', 'A.<init>', ['A.A']],
  ['A.java', 'B.run', ['A.B.run']],
  ['a.js', 'exports.send', ['write']],
  ['a.js', 'write', ['write']],
  ['a.js', 'Reply.prototype.end', ['Reply.end']],
  ['a.js', 'Door.#open', ['Door.#open']],
  ['a.js', 'module.exports', ['module.exports']],
  ['a.ts', '`load<T>()`', ['load']],
  ['a.py', 'def load(self, a)', ['Loader.load']],
  ['a.py', 'pkg.a.Loader.load', ['Loader.load']],
  ['a.py', 'Loader.load.inner', ['Loader.inner']],
  ['a.py', 'load.<locals>.inner', ['Loader.inner']],
  ['a.rs', 'Reader::read', ['Reader<T>.read']],
  ['a.rs', '<Reader<T> as io::Read>::read', ['Reader<T>.read']],
  ['a.rs', 'pub(crate) fn open()', ['open']],
  ['a.c', 'static char *copy(const char *from)', ['copy']],
  ['a.cpp', 'n::Buffer::operator[](int)', ['Buffer.operator[]']],
  ['a.cpp', 'Buffer::operator <', ['Buffer.operator<']],
  ['a.cpp', 'Buffer::~Buffer', ['Buffer.~Buffer']],
])('in %s, %s stands for %j', async (path, name, expected) => {
  expect(await matched(path, name)).toEqual(expected);
});

test('a line chooses among namesakes, and does not stand in for a name', async () => {
  expect(await matched('A.java', 'parse', 4)).toEqual(['A.parse@4']);
  expect(await matched('a.go', 'Handle', 3)).toEqual(['Cache.Handle']);
  expect(await matched('a.go', 'Server.Handle', 3)).toEqual(['Server.Handle']);
  expect(await matched('a.go', 'Server.Handle', 4)).toEqual(['Server.Handle']);
  expect(await matched('a.rs', 'Read::read', 1)).toEqual(['Reader<T>.read']);
  expect(await matched('a.go', 'Open', 2)).toEqual([]);
});

test.each(Object.keys(SOURCES))('in %s, each id stands for its function alone', async (path) => {
  const names = (await listFunctions(path, SOURCES[path])).map(({ id }) => id.slice(path.length + 2));
  expect(names).not.toEqual([]);
  for (const name of names) expect(await matched(path, name)).toEqual([name]);
});

test('no jumble of names and signs stands for functions of two names', async () => {
  const functions = await listFunctions('a.go', SOURCES['a.go']);
  const pieces = ['Handle', 'Close', 'Server', ...'.*()<>[],|# @2', '::', 'operator'];
  const random = seededRandom(1);
  for (let round = 0; round < 2000; round++) {
    const name = Array.from({ length: 1 + (round % 7) }, () => pieces[Math.floor(random() * pieces.length)]);
    const names = matchName(functions, { name: name.join('') }).map((code) => code.name);
    expect(new Set(names).size).toBeLessThan(2);
  }
});
