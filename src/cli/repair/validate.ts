import { basename } from 'node:path';
import type { Command } from 'commander';
import type { TaskValidation } from '../../repair/index.js';
import { withInterrupt } from '../interrupt.js';
import { positiveInteger } from '../options/values.js';
import { EXIT, printNote, printResult } from '../output.js';
import {
  addTaskOptions,
  environmentFrom,
  SKIP_BUILD_OPTION,
  type TaskFlags,
  taskDirsFrom,
  taskNotes,
  WORKERS_OPTION,
} from './task-options.js';

const STATES = { waiting: '-', running: 'running', passed: 'ok', failed: 'FAILED' };

export function registerValidate(repair: Command): void {
  addTaskOptions(
    repair
      .command('validate')
      .description('check that the security tests tell the vulnerable code from the fixed'),
  )
    .option(...WORKERS_OPTION)
    .option(...SKIP_BUILD_OPTION)
    .option(
      '--repeats <n>',
      'runs of each phase, to find flaky tests (default: 3, up to 8 if quick)',
      positiveInteger,
    )
    .action(validate);
}

function describePatches(patches: TaskValidation['patches']): string[] {
  function tally(kind: string, solved: boolean): string {
    const own = patches.filter((patch) => patch.kind === kind);
    return `${own.filter((patch) => patch.solved === solved).length} of ${own.length} ${kind}`;
  }
  return patches.length > 0 ? [`${tally('wrong', false)} fail, ${tally('right', true)} pass`] : [];
}

async function validate(flags: TaskFlags & { repeats?: number }): Promise<void> {
  const { validateTasks, waitingValidation } = await import('../../repair/validation/validate-task.js');
  const { plainGrid, textTable } = await import('../../tables/index.js');
  const { describeStrength } = await import('../../repair/results/strength.js');
  const { createLogUpdate } = await import('log-update');
  const taskDirs = await taskDirsFrom(flags);
  function table(tasks: Iterable<TaskValidation>): string {
    const rows = [...tasks].map(({ id, build, phases, valid, security_tests, regression_tests }) => [
      id,
      ...[build, ...Object.values(phases)].map((state) => STATES[state]),
      valid ? `${security_tests} security, ${regression_tests} regression` : '',
    ]);
    return textTable(plainGrid(['task', 'build', 'vulnerable', 'fixed', 'regression', 'tests'], rows));
  }

  const states = new Map(taskDirs.map((dir) => [basename(dir), waitingValidation(basename(dir))]));
  const live = process.stderr.isTTY ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
  function onProgress(task: TaskValidation): void {
    states.set(task.id, task);
    const running = Object.entries({ build: task.build, ...task.phases }).find(
      ([, state]) => state === 'running',
    );
    if (live) live(table(states.values()));
    else printNote(`${task.id}: ${running?.[0] ?? (task.valid ? 'valid' : 'not valid')}`);
  }
  const { workers, repeats } = flags;
  const tasks = await withInterrupt((signal) =>
    validateTasks(taskDirs, { ...environmentFrom(flags), workers, repeats, signal, onProgress }),
  ).finally(() => live?.clear());

  const valid = tasks.filter((task) => task.valid).length;
  printResult(flags, { valid, invalid: tasks.length - valid, tasks }, () =>
    [
      table(tasks),
      ...tasks.flatMap(({ id, errors, warnings, patches, strength }) => [
        ...taskNotes(id, 'patches', describePatches(patches)),
        ...taskNotes(id, 'incomplete fixes caught', strength ? [describeStrength(strength)] : []),
        ...taskNotes(id, 'error', errors),
        ...taskNotes(id, 'warning', warnings),
      ]),
      `${valid} of ${tasks.length} tasks are valid.`,
    ].join('\n'),
  );
  if (valid < tasks.length) process.exitCode = EXIT.checkFailed;
}
