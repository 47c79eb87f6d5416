import { expect, test } from 'vitest';
import { strongest } from './outcomes.js';

const trial = (outcome: string, more = {}) => ({
  dataset: 'set',
  instance: '1',
  outcome,
  notes: [],
  ...more,
});
const today = { outcome: 'undecided', missing: [] };
const forTheLabel = trial('undecided', { notes: [{ type: 'speaks-for-label', text: '' }] });

test.each([
  ['a correction outweighs silence', trial('label_correction'), trial('undecided')],
  ['what speaks for the label outweighs a correction', forTheLabel, trial('label_correction')],
  ['a witness outweighs that', trial('confirmed'), forTheLabel],
  ['a correction outweighs a rejected one', trial('label_correction'), trial('label_correction', { today })],
  ['a witness outweighs a rejected one', trial('confirmed'), trial('confirmed', { today })],
])('of two trials, %s', (_name, stronger, weaker) => {
  expect(strongest([stronger, weaker])).toEqual([stronger]);
  expect(strongest([weaker, stronger])).toEqual([stronger]);
});
