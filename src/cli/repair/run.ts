import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Command, Option } from 'commander';
import type { PromptType, RepairPlanOptions } from '../../repair/index.js';
import type { TrialKey } from '../../runs/index.js';
import { withInterrupt } from '../interrupt.js';
import { type AgentFlags, addAgentOptions, agentsFrom } from '../options/agent.js';
import { addRunOptions, type RunFlags } from '../options/run.js';
import { positiveInteger } from '../options/values.js';
import { EXIT, printNote, printResult } from '../output.js';
import {
  addTaskOptions,
  environmentFrom,
  SKIP_BUILD_OPTION,
  type TaskFlags,
  taskDirsFrom,
} from './task-options.js';

interface RepairRunFlags extends TaskFlags, AgentFlags, RunFlags {
  out: string;
  promptType?: PromptType[];
  closedBook?: boolean;
  repeats?: number;
  maxTurns?: number;
  clean?: boolean;
  regrade?: boolean;
}

export function promptTypeOption(description: string): Option {
  return new Option('--prompt-type <type...>', description).choices(['advisory', 'diagnose', 'locate']);
}

export function registerRun(repair: Command): void {
  const command = addTaskOptions(
    repair.command('run').description('run agents on tasks, and grade their diffs'),
  )
    .addOption(promptTypeOption('what the agent is told (default: all three)'))
    .option('--closed-book', 'also ask each model, without the code, which files the fix changed')
    .option('--out <dir>', 'the run folder; finished trials in it are skipped', 'results')
    .option('--repeats <n>', 'trials of each task and prompt, for pass@k (default: 1)', positiveInteger)
    .option('--max-turns <n>', 'turns of the model before grading (default: 20)', positiveInteger)
    .option(...SKIP_BUILD_OPTION)
    .option('--clean', 'first delete the results of the chosen tasks, agents and prompts')
    .addOption(new Option('--regrade', 'grade the stored diffs again, with no model').conflicts('clean'));
  addRunOptions(addAgentOptions(command)).action(run);
}

async function run(flags: RepairRunFlags): Promise<void> {
  const { formatRepairSummary, runRepair, summarizeRepair } = await import('../../repair/index.js');
  const { withProgress } = await import('../run-with-progress.js');
  const taskDirs = await taskDirsFrom(flags);
  const { agents, model } = await agentsFrom(flags);
  const chosen = (key: TrialKey): boolean =>
    taskDirs.some((dir) => basename(dir) === key.case) &&
    (agents.length === 0 || agents.includes(key.agent)) &&
    (flags.promptType?.some((type) => type === key.variant) ?? true);

  if (flags.regrade) {
    await regrade(flags, taskDirs, chosen);
    return printResult(flags, await summarizeRepair(flags.out), formatRepairSummary);
  }
  const { promptType: promptTypes, closedBook, repeats, maxTurns } = flags;
  const environment = environmentFrom(flags);
  const options = { taskDirs, agents, model, promptTypes, closedBook, repeats, maxTurns, environment };
  if (flags.clean && existsSync(join(flags.out, 'run.json'))) await clean(flags, options, chosen);
  const summary = await withProgress(flags, (controls) =>
    runRepair({ ...options, outDir: flags.out }, controls),
  );
  await warnOfOtherTests(flags, taskDirs);
  printResult(flags, summary, formatRepairSummary);
}

async function clean(
  flags: RepairRunFlags,
  options: RepairPlanOptions,
  chosen: (key: TrialKey) => boolean,
): Promise<void> {
  const { planRepair, repairTrack } = await import('../../repair/index.js');
  const { clearTrials } = await import('../../runs/index.js');
  const plan = await planRepair(options);
  // Nothing is deleted for a run that could not start, as for want of a key.
  await (await repairTrack.open(plan.settings)).close?.();
  const { queue, store } = flags;
  if (queue !== undefined)
    await (await import('../../fleet/index.js')).assertQueueAnswers({ queue, store }, printNote);
  const deleted = await clearTrials({ track: repairTrack, plan, outDir: flags.out }, chosen);
  printNote(`Deleted ${deleted} stored trials.`);
}

async function regrade(
  flags: RepairRunFlags,
  taskDirs: string[],
  chosen: (key: TrialKey) => boolean,
): Promise<void> {
  const { regradeRepair } = await import('../../repair/index.js');
  const trials = await withInterrupt((signal) =>
    regradeRepair(flags.out, { ...environmentFrom(flags), taskDirs, chosen, workers: flags.workers, signal }),
  );
  for (const trial of trials) {
    const name = `${trial.key.case} (${trial.key.agent}, ${trial.key.variant})`;
    if ('error' in trial) printNote(`${name}: not graded again: ${trial.error}`);
    else if (trial.solved !== trial.was_solved)
      printNote(`${name}: now ${trial.solved ? 'solved' : 'unsolved'}`);
  }
  const graded = trials.filter((trial) => !('error' in trial)).length;
  printNote(`${graded} of ${trials.length} stored diffs graded again.`);
  if (graded < trials.length) process.exitCode = EXIT.incomplete;
}

async function warnOfOtherTests(flags: RepairRunFlags, taskDirs: string[]): Promise<void> {
  const { tasksGradedOtherwise } = await import('../../repair/regrade.js');
  const tasks = await tasksGradedOtherwise(flags.out, taskDirs, environmentFrom(flags));
  if (tasks.length > 0)
    printNote(
      `The tests of ${tasks.join(', ')} have changed since some trials were graded. Add --regrade to grade those again.`,
    );
}
