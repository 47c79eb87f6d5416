import { expect, it } from 'vitest';
import { followPage } from '../testing/follow-page.js';

it.each(['README.md', 'docs/walkthrough-repair.md', 'docs/walkthrough-audit.md'])(
  'prints what %s shows',
  (page) => {
    expect(followPage(page)).toBeGreaterThan(5);
  },
);
