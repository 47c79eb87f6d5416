import { basename } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../../errors/index.js';
import type { StrengthenedTask } from '../../repair/strength/strengthen-task.js';
import { withInterrupt } from '../interrupt.js';
import { type AgentFlags, addAgentOptions, agentsFrom } from '../options/agent.js';
import { positiveInteger } from '../options/values.js';
import { EXIT, printResult } from '../output.js';
import {
  addEnvironmentOptions,
  environmentFrom,
  SKIP_BUILD_OPTION,
  type TaskFlags,
  taskDirsFrom,
  taskNotes,
  WORKERS_OPTION,
} from './task-options.js';

type StrengthenFlags = TaskFlags & AgentFlags & { mutantSeconds?: number };
type TaskReport = { id: string } & (StrengthenedTask | { error: string });

export function registerStrengthen(repair: Command): void {
  const command = repair
    .command('strengthen')
    .description("measure how well a task's tests catch incomplete fixes, and make them fair")
    .requiredOption('--tasks <dir>', 'a folder of task folders, or one task, which the command changes')
    .option('--task <id...>', 'only these tasks')
    .option('--mutant-seconds <n>', "the time for one task's mutants (default: 30)", positiveInteger)
    .option(...WORKERS_OPTION)
    .option(...SKIP_BUILD_OPTION);
  addAgentOptions(addEnvironmentOptions(command)).action(strengthen);
}

async function strengthen(flags: StrengthenFlags): Promise<void> {
  const { createToolAgent, parseAgentSpec } = await import('../../agents/index.js');
  const { eachAtOnce } = await import('../../repair/each-task.js');
  const { describeStrength } = await import('../../repair/results/strength.js');
  const { strengthenTask } = await import('../../repair/strength/strengthen-task.js');
  const { agents, model } = await agentsFrom(flags);
  if (agents.length > 1) throw new InputError('Name one --agent to propose tests.');
  const agent = agents[0] ? await createToolAgent(parseAgentSpec(agents[0]), model) : undefined;
  const options = { ...environmentFrom(flags), agent, budgetSeconds: flags.mutantSeconds };
  const taskDirs = await taskDirsFrom(flags);
  const tasks = await withInterrupt((signal) =>
    eachAtOnce<string, TaskReport>(
      taskDirs,
      { workers: flags.workers, signal },
      async (dir) => ({ id: basename(dir), ...(await strengthenTask(dir, { ...options, signal })) }),
      (dir, error) => ({ id: basename(dir), error }),
    ),
  );
  function describe(task: TaskReport): string[] {
    if ('error' in task) return taskNotes(task.id, 'error', [task.error]);
    return [
      `${task.id}: incomplete fixes caught: ${describeStrength(task.strength)}`,
      ...task.survivors.map((change) => `    not caught: ${change}`),
      ...task.notes.map((note) => `    ${note}`),
    ];
  }
  printResult(flags, { tasks }, () => tasks.flatMap(describe).join('\n'));
  if (tasks.some((task) => 'error' in task)) process.exitCode = EXIT.checkFailed;
}
