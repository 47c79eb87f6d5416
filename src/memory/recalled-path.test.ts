import { expect, test } from 'vitest';
import { recalledPath } from './recalled-path.js';

const files = new Set(['lib/a.js', 'index.js', 'send/b.js', 'b.js']);

test.each([
  ['/lib/a.js', 'acme/send', 'lib/a.js'],
  ['lib\\a.js', 'acme/send', 'lib/a.js'],
  ['lib/a.js:10-20', 'acme/send', 'lib/a.js'],
  ['github.com/acme/Send/lib/a.js', 'acme/send', 'lib/a.js'],
  ['packages/send/lib/a.js', 'npm:@acme/send', 'lib/a.js'],
  ['send/send/b.js', 'pypi:send', 'send/b.js'],
  ['send/b.js', 'pypi:send', 'send/b.js'],
  ['src/index.js', 'acme/send', 'src/index.js'],
  ['send/lib/other.js', 'acme/send', 'send/lib/other.js'],
])('%s in %s means %s', (given, project, meant) => {
  expect(recalledPath(given, project, files)).toBe(meant);
});
