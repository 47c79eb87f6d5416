import type { Command } from 'commander';
import type { EnvironmentOptions } from '../../repair/index.js';
import {
  addRegistryTokensOption,
  addSandboxOptions,
  type SandboxFlags,
  sandboxChoiceFrom,
} from '../options/sandbox.js';
import { addSourceOptions, type SourceFlags, sourceOptionsFrom } from '../options/source.js';
import { positiveInteger } from '../options/values.js';
import type { JsonFlag } from '../output.js';

export interface EnvironmentFlags extends SandboxFlags, SourceFlags, JsonFlag {
  workers?: number;
  skipBuild?: boolean;
  testTimeout?: number;
}

export interface TaskFlags extends EnvironmentFlags {
  tasks?: string;
  task?: string[];
}

export const WORKERS_OPTION = [
  '--workers <n>',
  'tasks at once (default: the cores, at most 5)',
  positiveInteger,
] as const;
export const SKIP_BUILD_OPTION = ['--skip-build', 'use only environments that are built already'] as const;

export function addEnvironmentOptions(command: Command): Command {
  return addRegistryTokensOption(addSandboxOptions(addSourceOptions(command)))
    .option(
      '--test-timeout <seconds>',
      'for one run of the tests (default: a minute, plus ten times their usual time)',
      positiveInteger,
    )
    .option('--json', 'print one JSON document');
}

export function addTaskOptions(command: Command): Command {
  return addEnvironmentOptions(
    command
      .option('--tasks <dir>', 'a folder of task folders, or one task (default: the starter tasks)')
      .option('--task <id...>', 'only these tasks'),
  );
}

export function environmentFrom(flags: EnvironmentFlags): EnvironmentOptions {
  return {
    ...sourceOptionsFrom(flags),
    sandbox: sandboxChoiceFrom(flags),
    skipBuild: flags.skipBuild,
    testTimeoutSeconds: flags.testTimeout,
  };
}

export async function taskDirsFrom({ tasks, task }: TaskFlags): Promise<string[]> {
  const { findTasks, starterTasksDir } = await import('../../repair/tasks/find-tasks.js');
  return findTasks(tasks ?? starterTasksDir(), task);
}

/** A task's messages under its id, with their further lines set in. */
export function taskNotes(id: string, kind: string, messages: readonly string[]): string[] {
  return messages.map((message) => `${id}: ${kind}: ${message.replaceAll('\n', '\n    ')}`);
}
