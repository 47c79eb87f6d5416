import type { Command } from 'commander';
import { withInterrupt } from '../interrupt.js';
import { EXIT, printResult } from '../output.js';
import {
  addTaskOptions,
  environmentFrom,
  type TaskFlags,
  taskDirsFrom,
  taskNotes,
  WORKERS_OPTION,
} from './task-options.js';

export function registerBuild(repair: Command): void {
  addTaskOptions(
    repair.command('build').description("prepare each task's environment, and keep it in the cache"),
  )
    .option(...WORKERS_OPTION)
    .option('--force', 'build again what is cached')
    .action(build);
}

async function build(flags: TaskFlags & { force?: boolean }): Promise<void> {
  const { buildTasks } = await import('../../repair/index.js');
  const { plainGrid, textTable } = await import('../../tables/index.js');
  const { progressBar, startProgress } = await import('../progress.js');
  const taskDirs = await taskDirsFrom(flags);
  const progress = startProgress();
  let ended = 0;
  const show = (): void => progress.show(`${progressBar(ended++, taskDirs.length)} tasks`);
  show();
  const { workers, force } = flags;
  const tasks = await withInterrupt((signal) =>
    buildTasks(taskDirs, { ...environmentFrom(flags), workers, force, signal, onBuilt: show }),
  ).finally(progress.done);

  const rows = tasks.map((task) =>
    task.status === 'error'
      ? [task.id, task.status]
      : [task.id, task.status, task.security_tests, task.regression_tests],
  );
  const errors = tasks.filter(({ status }) => status === 'error').length;
  printResult(flags, { ready: tasks.length - errors, errors, tasks }, () =>
    [
      textTable(plainGrid(['task', 'environment', 'security tests', 'regression tests'], rows)),
      ...tasks.flatMap((task) =>
        task.status === 'error'
          ? taskNotes(task.id, 'error', [task.error])
          : taskNotes(task.id, 'warning', task.warnings),
      ),
    ].join('\n'),
  );
  if (errors > 0) process.exitCode = EXIT.incomplete;
}
