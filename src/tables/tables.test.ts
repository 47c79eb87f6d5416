import { expect, test } from 'vitest';
import { alignColumns, csvTable, gridOf, markdownTable, markdownText, textTable } from './index.js';

test('a table aligns figures to the right', () => {
  expect(
    alignColumns([
      ['Name', 'N'],
      ['a\nb', 100],
      ['名前', '-'],
    ]),
  ).toBe('Name    N\na b   100\n名前    -');
});

test('each form shows the same cells, and none shows an empty optional column', () => {
  const grid = gridOf(
    [{ name: '=a|b', f1: 2 / 3, tasks: 1200 }],
    [
      { title: 'Agent', cell: ({ name }) => ({ text: name, tags: ['new'] }) },
      { title: 'F1', format: 'score', cell: ({ f1 }) => ({ value: f1, interval: [0.5, 0.75] }) },
      { title: 'Cost', format: 'usd', optional: true, cell: () => null },
      { title: 'Tasks', format: 'count', cell: ({ tasks }) => tasks },
    ],
  );
  expect(textTable(grid).split('\n')).toEqual([
    'Agent                       F1  Tasks',
    '=a|b (new)  0.667 [0.50, 0.75]  1,200',
  ]);
  expect(markdownTable(grid).split('\n')).toEqual([
    '| Agent | F1 | Tasks |',
    '| --- | ---: | ---: |',
    '| =a\\|b (new) | 0.667 \\[0.50, 0.75\\] | 1,200 |',
  ]);
  expect(csvTable(grid)).toBe(
    `Agent,Agent notes,F1,F1 low,F1 high,Tasks\n'=a|b,new,${2 / 3},0.5,0.75,1200\n`,
  );
});

test('Markdown escapes an underscore only where it could be emphasis', () => {
  expect(markdownText('file_f1 _a_ a__b__')).toBe('file_f1 \\_a\\_ a\\_\\_b\\_\\_');
});
