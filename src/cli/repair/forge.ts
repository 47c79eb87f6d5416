import { type Command, InvalidArgumentError } from 'commander';
import { InputError } from '../../errors/index.js';
import { counted, readText } from '../../host/index.js';
import type { ForgeResult } from '../../repair/forge/forge-tasks.js';
import type { ForgeOptions } from '../../repair/index.js';
import type { Strength } from '../../repair/results/strength.js';
import { withInterrupt } from '../interrupt.js';
import { type AgentFlags, addAgentOptions, agentsFrom } from '../options/agent.js';
import { EXIT, printNote, printResult } from '../output.js';
import { addSubjectOptions, type SubjectFlags, subjectsFrom } from './forge-subjects.js';
import {
  addEnvironmentOptions,
  type EnvironmentFlags,
  environmentFrom,
  taskNotes,
  WORKERS_OPTION,
} from './task-options.js';

interface ForgeFlags extends EnvironmentFlags, AgentFlags, SubjectFlags {
  out: string;
  filter?: RegExp;
  diagnose?: string;
  with?: string[];
  setup?: string;
  testCommand?: string;
  strength: boolean;
  retry?: boolean;
  force?: boolean;
}

export function registerForge(repair: Command): void {
  const command = addSubjectOptions(
    repair.command('forge').description('make a validated task from a fix and the tests that came with it'),
  )
    .option('--out <dir>', "where the task's folder is made", 'tasks')
    .option(
      '--filter <regex>',
      'keep the tests whose ids match, in place of the rules for which belong',
      pattern,
    )
    .option('--diagnose <file>', 'the text of diagnose.md; or name a model with --agent to write it')
    .option('--with <package...>', 'packages that the tests need and the project does not declare')
    .option(
      '--setup <command>',
      'a shell command that installs the project, run in its tree with the network',
    )
    .option(
      '--test-command <command>',
      'a shell command that runs the tests; unless it writes a report at $REPORT, its exit code is the one result',
    )
    .option('--no-strength', "do not measure the task's strength")
    .option('--retry', 'with --cases, try again the cases that an earlier call refused')
    .option('--force', 'replace a task of the same id')
    .option(...WORKERS_OPTION);
  addAgentOptions(addEnvironmentOptions(command)).action(forge);
}

function pattern(text: string): RegExp {
  try {
    return new RegExp(text);
  } catch {
    throw new InvalidArgumentError('Give a regular expression.');
  }
}

async function forge(flags: ForgeFlags): Promise<void> {
  const { forgeTasks } = await import('../../repair/forge/forge-tasks.js');
  const { forgeYield, formatYield } = await import('../../repair/forge/forge-yield.js');
  const { describeStrength } = await import('../../repair/results/strength.js');
  const subjects = await subjectsFrom(flags);
  const diagnosis = await diagnosisFrom(flags, subjects.length);
  const {
    out: outDir,
    filter,
    with: extraPackages,
    setup: setupCommand,
    testCommand,
    force,
    retry,
    workers,
  } = flags;
  const agent = typeof diagnosis === 'object' ? diagnosis : undefined;
  const batch = { workers, retry, strength: flags.strength, resume: flags.cases !== undefined };
  const options = {
    outDir,
    filter,
    extraPackages,
    setupCommand,
    testCommand,
    force,
    diagnosis,
    agent,
    ...batch,
  };
  const counts = { forged: 0, rejected: 0 };
  function onResult({ id, status, resumed }: ForgeResult): void {
    counts[status]++;
    if (subjects.length === 1 || resumed) return;
    const left = subjects.length - counts.forged - counts.rejected;
    printNote(`${id}: ${status}. So far ${counts.forged} forged, ${counts.rejected} rejected, ${left} to go`);
  }
  const onStep = (id: string, step: string): void => printNote(`${id}: ${step}`);
  const tasks = await withInterrupt((signal) =>
    forgeTasks(subjects, { ...environmentFrom(flags), ...options, signal, onStep, onResult }),
  );
  const summary = forgeYield(tasks);
  printResult(flags, { ...summary, tasks }, () =>
    [
      ...tasks.flatMap((task) => describe(task, describeStrength)),
      ...(tasks.length > 1 ? ['', formatYield(summary)] : []),
    ].join('\n'),
  );
  if (summary.rejected > 0) process.exitCode = EXIT.checkFailed;
}

async function diagnosisFrom(flags: ForgeFlags, cases: number): Promise<ForgeOptions['diagnosis']> {
  const { createToolAgent, parseAgentSpec } = await import('../../agents/index.js');
  const { agents, model } = await agentsFrom(flags);
  if (agents.length + (flags.diagnose ? 1 : 0) > 1)
    throw new InputError('diagnose.md has one author: give --diagnose, or one --agent.');
  if (agents[0]) return createToolAgent(parseAgentSpec(agents[0]), model);
  if (!flags.diagnose) return undefined;
  if (cases > 1) throw new InputError('--diagnose describes one case. Choose it with --case.');
  const text = (await readText(flags.diagnose)).replace(/\r\n?/g, '\n').trim();
  if (text === '') throw new InputError(`${flags.diagnose}: the file is empty`);
  return `${text}\n`;
}

function describe(task: ForgeResult, describeStrength: (strength: Strength) => string): string[] {
  if (task.status === 'rejected') {
    const earlier = task.resumed ? ['An earlier call refused it. Add --retry to try again.'] : [];
    const draft = task.dir ? [`A draft is in ${task.dir}.`] : [];
    return taskNotes(task.id, 'no task', [[task.reason, ...earlier, ...draft].join('\n')]);
  }
  return [
    `${task.id}: forged in ${task.dir}, with ${counted(task.regression_tests, 'regression test')}`,
    ...task.security_tests.map(({ id, why }) => `    kept ${id}: ${why}`),
    ...task.rejected_tests.slice(0, 20).map(({ id, why }) => `    not kept ${id}: ${why}`),
    ...taskNotes(task.id, 'incomplete fixes caught', task.strength ? [describeStrength(task.strength)] : []),
    ...taskNotes(task.id, 'warning', task.warnings),
  ];
}
