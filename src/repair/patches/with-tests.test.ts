import { expect, test } from 'vitest';
import { textOf } from './changed-lines.js';
import type { Changes } from './changes.js';
import { withTests } from './with-tests.js';

const crate = (value: number, testName?: string): string =>
  `fn limit() -> i32 {\n    ${value}\n}\n${testName ? `\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn ${testName}() {}\n}\n` : ''}`;
const changed = (path: string, text: string): Changes =>
  new Map([[path, { mode: 'file', content: Buffer.from(text) }]]);

test.each(['newer', undefined])("hidden tests inside a source file leave the patch's source: %s", (name) => {
  const merged = withTests(changed('src/lib.rs', crate(2, 'older')), changed('src/lib.rs', crate(1, name)));
  expect(textOf(merged.get('src/lib.rs')).trim()).toBe(crate(2, name).trim());
});

test('a hidden file of tests replaces the one that a patch brings', () => {
  const merged = withTests(changed('test_a.py', 'own'), changed('test_a.py', 'hidden'));
  expect(textOf(merged.get('test_a.py'))).toBe('hidden');
});
