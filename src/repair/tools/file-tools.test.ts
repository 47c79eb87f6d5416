import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratch } from '../../testing/index.js';
import { replaceLines } from './edit-lines.js';
import { fileTools } from './file-tools.js';
import { splitWords } from './test-tool.js';
import { WorkingTree } from './working-tree.js';

function toolsOn(files: Record<string, string>) {
  const tools = fileTools(new WorkingTree(scratch(files), Object.keys(files)));
  return async (name: string, input: object) =>
    (await tools.find((tool) => tool.name === name)?.run(input))?.text;
}

test('an edit replaces, inserts or deletes exactly its lines, in the line ends of the file', () => {
  const lines = fc.array(fc.stringMatching(/^[a-zé ]+$/), { maxLength: 5 });
  fc.assert(
    fc.property(
      lines,
      lines,
      lines,
      lines,
      fc.constantFrom('\n', '\r\n'),
      (head, old, tail, added, ending) => {
        const file = (all: string[]) => Buffer.from(['first', ...all].map((line) => line + ending).join(''));
        const edited = replaceLines(
          file([...head, ...old, ...tail]),
          head.length + 2,
          head.length + old.length + 1,
          added.join('\n'),
        );
        expect(edited).toEqual(file([...head, ...added, ...tail]));
      },
    ),
  );
});

test('bytes that are not UTF-8 survive an edit elsewhere', () => {
  expect(replaceLines(Buffer.from('\xe9\nold', 'latin1'), 2, 2, 'new')).toEqual(
    Buffer.from('\xe9\nnew\n', 'latin1'),
  );
});

test('each mistake gets a reply that says what is wrong', async () => {
  const call = toolsOn({ 'a/one.py': 'x\n', 'b.bin': '\0', slow: `${'a'.repeat(60)}!` });
  expect(await call('read_file', { path: 'a' })).toBe('Error: a is a folder.');
  expect(await call('read_file', { path: 'b.bin' })).toContain('binary');
  expect(await call('read_file', { path: 'a/one.py', start_line: 5 })).toContain('has 1 lines');
  expect(await call('edit_file', { path: 'none', start_line: 1, end_line: 1, content: '' })).toContain(
    'no such file',
  );
  expect(await call('create_file', { path: 'a/one.py/x', content: '' })).toContain('a/one.py is a file');
  expect(await call('create_file', { path: 'x'.repeat(300), content: '' })).toContain('cannot be a path');
  expect(await call('search_in_files', { pattern: '(' })).toContain('Invalid regular expression');
  expect(await call('search_in_files', { pattern: '^(a+)+$' })).toContain('took too long');
});

test('listing and search see the changes, and long replies say how to go on', async () => {
  const call = toolsOn({ 'a/one.py': 'x\n', 'a/two.js': 'x\n', 'long.txt': 'some text\n'.repeat(10_000) });
  await call('create_file', { path: '/task/repo/c/new.go', content: 'x' });
  await call('delete_file', { path: 'a/one.py' });
  expect(await call('list_files', { path: '.' })).toBe('a/two.js\nc/new.go\nlong.txt');
  expect(await call('search_in_files', { pattern: '\\Ax\\Z', glob: '**/*.{py,go}' })).toBe('c/new.go:1: x');
  const [, last, next] =
    (await call('read_file', { path: 'long.txt' }))?.match(/(\d+)\tsome text\n.*start_line (\d+)/) ?? [];
  expect(Number(next)).toBe(Number(last) + 1);
});

test('arguments for the tests are words, never a shell command', () => {
  expect(splitWords(`-k "a or b" 't[x y]' ; $(id)`)).toEqual(['-k', 'a or b', 't[x y]', ';', '$(id)']);
});
