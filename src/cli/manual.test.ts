import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { packagePath } from '../host/index.js';
import { followPage } from '../testing/follow-page.js';

const read = (page: string) => readFileSync(packagePath(page), 'utf8');

it.each(['locate', 'audit'])('prints what the walkthrough of %s shows', (track) => {
  expect(followPage(`docs/walkthrough-${track}.md`)).toBeGreaterThan(5);
});

it('has a current command reference; `npm run docs` writes it', () => {
  const script = packagePath('scripts/write-commands.mjs');
  const current = execFileSync(process.execPath, [script, '--print'], { encoding: 'utf8' });
  expect(current).toContain('### dataset review sample');
  expect(read('docs/commands.md')).toBe(current);
});
