import { type Block, filteredRoute, isOracle, note } from '../../document/index.js';
import { counted } from '../../host/index.js';
import { mean } from '../../stats/index.js';
import { type ColumnOf, formatNumber, tableIfAny, tableOf } from '../../tables/index.js';
import type { LocateBoard, Task } from './locate-board.js';

/** The File F1 of each contender that was scored on a task. */
export function contenderScores({ contenders }: LocateBoard, { id }: Task): number[] {
  return contenders.flatMap(({ taskF1 }) => taskF1.get(id) ?? []);
}

export function taskBlocks(board: LocateBoard): Block[] {
  const tasks = [...board.facts.values()];
  const tried = tasks.filter((task) => contenderScores(board, task).length > 0);
  const unsolved = tried.filter((task) => mean(contenderScores(board, task)) === 0);
  const link = (choices: Record<string, string>): string => filteredRoute(board.id, 'trials', choices);
  const about: ColumnOf<Task>[] = [
    { title: 'Task', cell: ({ id }) => ({ text: id, link: link({ Task: id }) }) },
    { title: 'Project', cell: ({ project }) => project },
    { title: 'CWE', cell: ({ cwe }) => cwe.join(', ') },
  ];
  const who =
    board.contenders.length > 3
      ? `the ${board.contenders.length} agents`
      : board.contenders.map(({ name }) => name).join(', ');
  const share = `${formatNumber(unsolved.length)} of ${counted(tried.length, 'task')} (${formatNumber(unsolved.length / tried.length, 'percent')})`;
  const finding: Block = note(
    unsolved.length > 0
      ? `On ${share}, no trial of ${who} named a labelled file.`
      : `On every task, some trial of ${who} named a labelled file.`,
  );
  const unsolvedTable = tableIfAny({ id: 'unsolved', title: 'Tasks that nobody solves' }, unsolved, [
    ...about,
    { title: 'Ecosystem', facet: true, optional: true, cell: ({ ecosystem }) => ecosystem },
    { title: 'Labels', format: 'count', cell: ({ labels }) => labels },
    {
      title: 'Source files',
      format: 'count',
      optional: true,
      cell: ({ features }) => features?.source_files,
    },
  ]);
  const agents = board.entries.filter((entry) => entry.taskF1.size > 0 && !isOracle(entry));
  const scores = agents.map(
    ({ name, taskF1 }): ColumnOf<Task> => ({
      title: name,
      format: 'score',
      look: 'shade',
      cell: ({ id }) => ({ value: taskF1.get(id), link: link({ Task: id, Agent: name }) }),
    }),
  );
  const caption = 'Means over repeats. A cell leads to its trials.';
  const grid = tableOf({ id: 'tasks', title: 'File F1 on each task', caption }, tasks, [...about, ...scores]);
  return [...(tried.length > 0 ? [finding] : []), ...unsolvedTable, grid];
}
