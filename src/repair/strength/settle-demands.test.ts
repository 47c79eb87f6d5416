import { expect, test } from 'vitest';
import type { Demand } from './demanded-text.js';
import { escapesIn, respell, reword } from './other-wording.js';
import { settleDemands, withRequirements } from './settle-demands.js';

const demand: Demand = { kind: 'message', text: 'bad key', tests: ['exact'] };
const facts = {
  prompts: ['A key is followed.'],
  showFault: ['exact', 'plain'],
  catchers: [['exact', 'plain']],
};

test('a test that demands text is left out if another does its work', () => {
  expect(settleDemands([demand], facts)).toEqual({
    leftOut: { exact: "it demands the fix's own text: bad key" },
    stated: [],
  });
});

test.each([
  ['alone shows the fault', { showFault: ['exact'] }],
  ['alone catches a mutant', { catchers: [['exact'], ['plain']] }],
  ['cannot be compared with the others', { catchers: [] }],
])('the text is stated if the test %s', (_, change) => {
  expect(settleDemands([demand], { ...facts, ...change })).toEqual({ leftOut: {}, stated: [demand] });
});

test('a prompt that states the text needs nothing more', () => {
  const prompt = withRequirements('A key is followed.', [
    demand,
    { kind: 'escape', text: '&lt;', tests: [] },
  ]);
  expect(prompt).toMatch(/followed\.\n\n.*`bad key`\n\n.*`&lt;`\n$/);
  expect(settleDemands([demand], { ...facts, prompts: [prompt] })).toEqual({ leftOut: {}, stated: [] });
  expect(withRequirements(prompt.trim(), [demand])).toBe(prompt);
});

test('a message is reworded around its placeholders, and data and patterns are not', () => {
  expect(reword('bad {key!r} in %(name)s at %d\\n')).toBe('qqq {key!r} qq %(name)s qq %d\\n');
  for (const text of ['__proto__', 'on\\w+ =', 'java|vb script']) expect(reword(text)).toBe(text);
});

test('an escape has another spelling of the same character', () => {
  expect(escapesIn('&lt; &#39; &#x27; %2F %20 %2d &nbsp;').map(respell)).toEqual([
    '&#x3c;',
    '&#x27;',
    '&#39;',
    '%2f',
    '%2D',
  ]);
});
