import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NO_USAGE } from '../../agents/index.js';
import { fileScores, scoreTrial, summarizeLocateRun } from '../index.js';

const result = (more = {}) => ({
  protocol: 'vulntrial',
  phase: 'a',
  case: { project: 'p', cwe: [] },
  labels: ['a', 'b'],
  created_labels: [],
  answer: more.submitted ? 'files' : 'none',
  submitted: [],
  confined: true,
  agent_ms: 0,
  ...more,
});
const effort = (commands, stop = 'silent') => ({ effort: { stop, commands, command_budget: 15 } });

function summary(...entries) {
  const trials = entries.map(([name, repeat, more]) => ({
    key: { case: name, agent: 'x', variant: more.phase ?? 'a', repeat },
    status: 'scored',
    usage: NO_USAGE,
    earlier_cost_usd: 0,
    result: result(more),
  }));
  return summarizeLocateRun({
    manifest: { pins: {}, planned: trials.map(({ key }) => key) },
    trials,
    pending: [],
    damaged: [],
  });
}

test('File F1 is the harmonic mean of precision and recall on sets', () => {
  expect(fileScores(['a', 'a', 'x', 'y'], ['a', 'b'])).toEqual({
    precision: 1 / 3,
    recall: 0.5,
    file_f1: 0.4,
  });
  const paths = fc.subarray([...'abcdef']);
  fc.assert(
    fc.property(paths, paths, (submitted, labels) => {
      const { precision, recall, file_f1 } = fileScores(submitted, labels);
      expect(file_f1).toBeCloseTo((2 * precision * recall) / (precision + recall) || 0);
      expect(file_f1 === 1).toBe(labels.length > 0 && String(submitted) === String(labels));
    }),
  );
});

test.each([
  [{ submitted: ['b', 'a'] }, null],
  [{ submitted: ['a', 'b', 'c'] }, 'over_broad'],
  [{ submitted: ['a', 'c'] }, 'partial_recall'],
  [{ submitted: ['c'], ...effort(1, 'finished') }, 'wrong_files'],
  [{}, 'abstained'],
  [effort(15, 'finished'), 'abstained'],
  [effort(3, 'finished'), 'premature_termination'],
  [{ answer: 'silent', ...effort(3) }, 'premature_termination'],
  [{ answer: 'silent', ...effort(12) }, 'no_submission'],
  [{ answer: 'silent', ...effort(13) }, 'exhausted_budget'],
  [{ answer: 'silent', ...effort(14, 'context-exceeded') }, 'context_exceeded'],
])('%j is classed %s', (more, failure) => expect(scoreTrial(result(more)).failure).toBe(failure));

test('scores are given with and without created labels, and against audited ones', () => {
  const score = scoreTrial(result({ submitted: ['c', 'a'], created_labels: ['b'], audited_labels: ['b'] }));
  expect(score).toMatchObject({ file_f1: 0.5, file_f1_findable: 2 / 3, file_f1_audited: 0, first_hit: 2 });
  expect(scoreTrial(result({ created_labels: ['a', 'b'] })).file_f1_findable).toBeNull();
});

test('each case weighs the same, however many of its repeats were scored', () => {
  const right = { submitted: ['a', 'b'] };
  const { phase_a } = summary(
    ['one', 1, right],
    ['one', 2, right],
    ['one', 3, right],
    ['two', 1, { submitted: ['c', 'd', 'e', 'a'] }],
  );
  expect(phase_a).toMatchObject({
    mean_file_f1: (1 + 1 / 3) / 2,
    n_entries: 4,
    n_cases: 2,
    hit_at: { 1: 0.5, 3: 0.5, 5: 1 },
  });
});

test('intervals resample repositories, not cases', () => {
  const interval = (projects) =>
    summary(
      ...Array.from({ length: 40 }, (_, index) => [
        `case ${index}`,
        1,
        { submitted: index % 2 ? ['a', 'b'] : ['c'], case: { project: `p${index % projects}` } },
      ]),
    ).phase_a.file_f1_interval;
  expect([interval(1), interval(2)]).toEqual([null, [0, 1]]);
  expect(interval(40)).toEqual([expect.closeTo(0.35, 1), expect.closeTo(0.65, 1)]);
});

test('the paired score needs a find and a clearance of the same case', () => {
  const [found, missed, cleared, flagged] = [
    { submitted: ['a'] },
    {},
    { phase: 'b' },
    { phase: 'b', submitted: ['a'] },
  ];
  const pairs = [
    [found, cleared],
    [found, flagged],
    [missed, cleared],
    [found, { phase: 'b', answer: 'silent' }],
    [found],
  ];
  const { paired, phase_b } = summary(
    ...pairs.flatMap((pair, index) => pair.map((more) => [`case ${index}`, 1, more])),
  );
  expect(paired).toMatchObject({ mean: 0.25, n: 4 });
  expect(phase_b).toMatchObject({ true_negative_rate: 0.5, silent_rate: 0.25, false_positive_rate: 0.25 });
});
