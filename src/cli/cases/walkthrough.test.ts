import { expect, it } from 'vitest';
import { followPage } from '../../testing/follow-page.js';

it('prints what the walkthrough from a feed to a report shows', () => {
  expect(followPage('docs/walkthrough-feed.md')).toBeGreaterThan(10);
});
