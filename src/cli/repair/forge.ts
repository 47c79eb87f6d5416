import { type Command, InvalidArgumentError } from 'commander';
import { InputError } from '../../errors/index.js';
import { counted, readText } from '../../host/index.js';
import type { ForgeResult } from '../../repair/forge/forge-tasks.js';
import type { ForgeOptions } from '../../repair/index.js';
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
  testCommand?: string;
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
      '--test-command <command>',
      'with --witness, the tests of a project in C or C++ (default: its build)',
    )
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
  const subjects = await subjectsFrom(flags);
  const diagnosis = await diagnosisFrom(flags, subjects.length);
  const { out: outDir, filter, with: extraPackages, testCommand, force, workers } = flags;
  const options = { outDir, filter, extraPackages, testCommand, force, workers, diagnosis };
  const onStep = (id: string, step: string): void => printNote(`${id}: ${step}`);
  const tasks = await withInterrupt((signal) =>
    forgeTasks(subjects, { ...environmentFrom(flags), ...options, signal, onStep }),
  );
  const forged = tasks.filter(({ status }) => status === 'forged').length;
  printResult(flags, { forged, rejected: tasks.length - forged, tasks }, () =>
    tasks.flatMap(describe).join('\n'),
  );
  if (forged < tasks.length) process.exitCode = EXIT.checkFailed;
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

function describe(task: ForgeResult): string[] {
  if (task.status === 'rejected') return taskNotes(task.id, 'no task', [task.reason]);
  return [
    `${task.id}: forged in ${task.dir}, with ${counted(task.regression_tests, 'regression test')}`,
    ...task.security_tests.map(({ id, why }) => `    kept ${id}: ${why}`),
    ...task.rejected_tests.slice(0, 20).map(({ id, why }) => `    not kept ${id}: ${why}`),
    ...taskNotes(task.id, 'warning', task.warnings),
  ];
}
