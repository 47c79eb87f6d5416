import { expect, it } from 'vitest';
import { allCweIds, cweView, findCwe } from '../../cwe/index.js';
import { DIALECTS } from '../scan/vocabulary.js';
import { familiesOf } from './families-of.js';
import { lexicon } from './lexicon.js';

const namesOf = (...cwes: string[]) => familiesOf(cwes).map(([{ name }]) => name);

it('knows sinks of every family, and sources, in all eight languages', () => {
  for (const dialect of DIALECTS) {
    expect(lexicon().sources[dialect].length).toBeGreaterThan(10);
    const lacking = lexicon().families.filter(({ sinks }) => sinks[dialect].length === 0);
    // Rust and C cannot set a field by a name that comes from outside.
    expect(
      lacking.map(({ name }) => name),
      dialect,
    ).toEqual(['rust', 'c'].includes(dialect) ? ['prototype'] : []);
  }
});

it('lists only real weaknesses, each in one family, and all of the Top 25', () => {
  const listed = lexicon().families.flatMap(({ cwes }) => cwes);
  expect(listed.filter((id) => !findCwe(id))).toEqual([]);
  expect(listed.filter((id, at) => listed.indexOf(id) !== at)).toEqual([]);
  expect(listed).toEqual(expect.arrayContaining(cweView('top25')));
});

it('answers for every CWE, with weights that sum to 1', () => {
  for (const id of [...allCweIds(), 'CWE-999999', 'NVD-CWE-noinfo']) {
    expect(
      familiesOf([id]).reduce((total, [, weight]) => total + weight, 0),
      id,
    ).toBeCloseTo(1);
  }
  expect(namesOf()).toEqual(['validation']);
});

it('inherits from parents, and spreads a category over its members', () => {
  expect(namesOf('CWE-37')).toEqual(['path']);
  expect(namesOf('CWE-264')).toEqual(['authorization']);
  expect(namesOf('CWE-1347')).toEqual(expect.arrayContaining(['markup', 'query', 'command']));
});

it('ignores the order, spelling and repeats of ids', () => {
  expect(familiesOf(['CWE-79', 'cwe-022', '79'])).toEqual(familiesOf(['CWE-22', 'CWE-79']));
});
