import type { Command } from 'commander';
import { InputError } from '../../errors/index.js';
import type { PromptType } from '../../repair/index.js';
import { withInterrupt } from '../interrupt.js';
import { choice } from '../options/values.js';
import { EXIT, printResult } from '../output.js';
import { promptTypeOption } from './run.js';
import {
  addTaskOptions,
  environmentFrom,
  SKIP_BUILD_OPTION,
  type TaskFlags,
  taskDirsFrom,
  taskNotes,
  WORKERS_OPTION,
} from './task-options.js';

interface ExportFlags extends TaskFlags {
  format: 'harbor' | 'cve-bench';
  out: string;
  promptType?: PromptType[];
}

export function registerExport(repair: Command): void {
  const command = repair
    .command('export')
    .description("write tasks as Harbor's, or a run's results as CVE-Bench's")
    .argument('[run]', 'for cve-bench: the run folder')
    .addOption(choice('--format <name>', 'what to write', ['harbor', 'cve-bench']).makeOptionMandatory())
    .requiredOption('--out <dir>', 'where to write it');
  addTaskOptions(command)
    .addOption(promptTypeOption('for harbor: the instruction (default: advisory)'))
    .option(...WORKERS_OPTION)
    .option(...SKIP_BUILD_OPTION)
    .action((run: string | undefined, flags: ExportFlags) =>
      flags.format === 'harbor' ? harbor(run, flags) : cveBench(run, flags),
    );
}

async function cveBench(run: string | undefined, flags: ExportFlags): Promise<void> {
  if (!run)
    throw new InputError('Name the run folder: vulntrial repair export RUN --format cve-bench --out DIR.');
  const { exportResults } = await import('../../report/upstream.js');
  const { written: files } = await exportResults(run, flags);
  printResult(flags, { files }, () => `Wrote ${files.length} result files in ${flags.out}.`);
}

async function harbor(run: string | undefined, flags: ExportFlags): Promise<void> {
  if (run)
    throw new InputError(`Harbor takes tasks, not a run. For the tasks in ${run}, write --tasks ${run}.`);
  const { exportHarbor } = await import('../../repair/index.js');
  const taskDirs = await taskDirsFrom(flags);
  const options = { ...environmentFrom(flags), promptTypes: flags.promptType, workers: flags.workers };
  const tasks = await withInterrupt((signal) => exportHarbor(taskDirs, flags.out, { ...options, signal }));
  const errors = tasks.filter((task) => 'error' in task).length;
  printResult(flags, { exported: tasks.length - errors, errors, tasks }, () =>
    tasks
      .flatMap((task) =>
        'error' in task
          ? taskNotes(task.id, 'error', [task.error])
          : [...taskNotes(task.id, 'written', task.dirs), ...taskNotes(task.id, 'warning', task.warnings)],
      )
      .join('\n'),
  );
  if (errors > 0) process.exitCode = EXIT.incomplete;
}
