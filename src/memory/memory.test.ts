import { expect, test } from 'vitest';
import { seededRandom } from '../stats/index.js';
import {
  gainFromCode,
  measureMemory,
  projectName,
  rankOnUnseen,
  summarizeClosedBook,
  unseenScore,
} from './index.js';

const score = (id: string, value: number) => ({ case: id, project: `org/${id}`, value });
const key = (id: string, repeat = 1) => ({ case: id, agent: 'm', variant: 'closed-book', repeat });

test('with repeats, one label makes a case seen, and one missing answer keeps it from being unseen', () => {
  const ids = ['once', 'never', 'half', 'mute'];
  const memory = measureMemory({
    asked: ids.flatMap((id) => [key(id, 1), key(id, 2)]),
    answered: [score('once', 0), score('once', 1), score('never', 0), score('never', 0), score('half', 0)],
    withCode: [...ids, 'unasked'].map((id) => score(id, id === 'never' ? 0.25 : 1)),
  });
  expect(Object.fromEntries(memory.recall)).toEqual({
    once: 'seen',
    never: 'unseen',
    half: 'not measured',
    mute: 'not measured',
    unasked: 'not measured',
  });
  expect(unseenScore(memory)).toMatchObject({ mean: 0.25, n: 1 });
  expect(gainFromCode(memory).mean).toBeCloseTo((0.5 + 0.25 + 1) / 3);
});

test('every case has one standing, and the ranking rests on no case that any model named or left open', () => {
  const random = seededRandom(7);
  const ids = Array.from({ length: 12 }, (_, index) => `c${index}`);
  for (let round = 0; round < 20; round++) {
    const models = ['one', 'two'].map((agent) => {
      const answered = ids.filter(() => random() < 0.8).map((id) => score(id, random() < 0.3 ? 1 : 0));
      const memory = measureMemory({
        asked: ids.map((id) => key(id)),
        answered,
        withCode: ids.map((id) => score(id, random())),
      });
      const { n_seen, n_not_measured } = summarizeClosedBook(memory);
      expect(n_seen + n_not_measured + unseenScore(memory).n).toBe(ids.length);
      return { agent, isModel: true, withCode: memory.withCode, memory, answered };
    });
    const missedByBoth = ids.filter((id) =>
      models.every(({ answered }) => answered.some((one) => one.case === id && one.value === 0)),
    );
    const neverAsked = { agent: 'three', isModel: true, withCode: models[0].withCode };
    const ranking = rankOnUnseen([...models, neverAsked]);
    expect(ranking.n_cases).toBe(missedByBoth.length);
    expect(ranking.agents.map(({ agent }) => agent).sort()).toEqual(['one', 'two']);
  }
});

test.each([
  ['x', 'pallets/jinja', 'pallets/jinja'],
  ['npm:lodash', 'npm:lodash', 'npm:lodash'],
  ['alpha-17', 'alpha-17', undefined],
  ['x', 'cve-2024-1234/jinja', 'jinja'],
  ['x', 'clones/jinja-ghsa-h5c8-rqwp-cp95', 'clones/jinja'],
  ['x', 'clones/cve-2024-1234', undefined],
])('case %s of %s is asked as %s', (id, project, name) => {
  expect(projectName({ id, project })).toBe(name);
});
