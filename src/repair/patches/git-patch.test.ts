import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { git, gitRepository, scratch } from '../../testing/index.js';
import { changesOf } from '../testing/calls.js';
import { WorkingTree } from '../tools/working-tree.js';
import { type FileEntry, writeEntries } from './changes.js';
import { changesFromPatch, patchFromChanges } from './git-patch.js';

test('whatever an agent can do to its tree comes back from the stored diff', async () => {
  const path = fc
    .array(fc.constantFrom('a', 'b c', 'é"\\', '.gitattributes', '-x'), { minLength: 1, maxLength: 2 })
    .map((parts) => parts.join('/'));
  const content = fc.oneof(
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.constantFrom('', 'a\r\nb', '* text=auto\n', '\ufeffx\n').map((text) => Buffer.from(text)),
  );
  const entry = fc.oneof(
    fc.record<FileEntry>({ mode: fc.constantFrom('file', 'executable'), content }, { noNullPrototype: true }),
    fc.constant<FileEntry>({ mode: 'symlink', content: Buffer.from('../x') }),
    fc.constant(null),
  );
  const writes = fc.array(fc.tuple(path, entry), { maxLength: 6 });
  const play = async (dir: string, files: string[], steps: [string, FileEntry | null][]) => {
    const tree = new WorkingTree(dir, files);
    for (const [where, what] of steps) await tree.write(where, what).catch(() => {});
    return tree.changes;
  };
  await fc.assert(
    fc.asyncProperty(writes, writes, async (first, second) => {
      const dir = scratch();
      const base = await play(dir, [], first);
      await writeEntries(dir, base);
      const changes = await play(dir, [...base.keys()], second);
      expect(await changesFromPatch(dir, await patchFromChanges(dir, changes), 'diff')).toEqual(changes);
    }),
    { numRuns: 40 },
  );
});

test("a maintainer's diff applies with a rename, a binary file without its data, and another encoding", async () => {
  const before = { 'old.py': 'one\ntwo\n', 'logo.png': Buffer.from([0, 1]), 'a.py': 'x\n' };
  const { dir } = gitRepository(before, {
    'old.py': null,
    'new.py': 'one\ntwo\n',
    'logo.png': Buffer.from([0, 2]),
    'a.py': 'y\n',
  });
  const patch = git(dir, 'format-patch', '-1', '--stdout', '--no-binary');
  const expected = changesOf({ 'old.py': null, 'new.py': 'one\ntwo\n', 'a.py': 'y\n' });
  for (const saved of [
    Buffer.from(patch),
    Buffer.from(`\ufeff${patch.replaceAll('\n', '\r\n')}`, 'utf16le'),
  ]) {
    expect(await changesFromPatch(scratch(before), saved, 'fix.patch')).toEqual(expected);
  }
});

test('a diff that leaves the tree is refused', async () => {
  const patch = Buffer.from('--- a/../secret\n+++ b/../secret\n@@ -1 +1 @@\n-x\n+y\n');
  const dir = join(scratch({ secret: 'x\n', 'tree/a': '' }), 'tree');
  await expect(changesFromPatch(dir, patch, 'fix.patch')).rejects.toThrow(/fix\.patch: .*outside the tree/);
});
