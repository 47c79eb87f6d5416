import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../host/index.js';
import { followPage } from '../testing/follow-page.js';

const read = (page: string) => readFileSync(packagePath(page), 'utf8');

it('prints what the walkthrough of locate shows', () => {
  expect(followPage('docs/walkthrough-locate.md')).toBeGreaterThan(5);
});

it('has a current command reference; `npm run docs` writes it', () => {
  const script = packagePath('scripts/write-commands.mjs');
  const current = execFileSync(process.execPath, [script, '--print'], { encoding: 'utf8' });
  expect(current).toContain('### dataset review sample');
  expect(read('docs/commands.md')).toBe(current);
});

it('links only to files and headings that exist', () => {
  const pages = readdirSync(packagePath('docs')).filter((name) => name.endsWith('.md'));
  const anchor = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const anchorsOf = (page: string) => [...read(page).matchAll(/^#+ (.+)$/gm)].map(([, text]) => anchor(text));
  const broken = [];
  for (const page of [
    'README.md',
    'CONTRIBUTING.md',
    'CHANGELOG.md',
    ...pages.map((name) => `docs/${name}`),
  ]) {
    for (const [link, path, heading] of read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      const isThere = existsSync(packagePath(target)) && (!heading || anchorsOf(target).includes(heading));
      if (!isThere) broken.push(`${page}: ${link}`);
    }
  }
  expect(broken).toEqual([]);
});
