import { join } from 'node:path';
import { createToolAgent, type ModelSettings, parseAgentSpec } from '../agents/index.js';
import { InputError } from '../errors/index.js';
import { isClosedBook } from '../memory/index.js';
import type { Track } from '../runs/index.js';
import { type SandboxChoice, selectBackend } from '../sandbox/index.js';
import { runClosedBook } from './closed-book.js';
import type { EnvironmentOptions } from './environment/environment.js';
import { taskCache } from './grading/prepared-task.js';
import { type PromptType, REPAIR_TRACK, type RepairResult, repairResultSchema } from './results/result.js';
import { checkRepairAgent, type Repairer, runTrial } from './run-trial.js';
import { starterTasksDir } from './tasks/find-tasks.js';

export interface RepairSettings {
  agents: string[];
  model: ModelSettings;
  maxTurns: number;
  environment: EnvironmentOptions;
}

export interface RepairInput {
  /** The task's folder, which a worker needs at the same path. Null for a starter task, which it has itself. */
  taskDir: string | null;
}

export const repairTrack: Track<RepairSettings, RepairInput, RepairResult> = {
  name: REPAIR_TRACK,
  resultSchema: repairResultSchema,
  async open({ agents, model, maxTurns, environment: options }) {
    const repairers = new Map<string, Repairer>();
    for (const text of agents) repairers.set(text, await createRepairer(text, model, options.sandbox));
    await selectBackend(options.sandbox);
    const prepare = taskCache(options);
    return {
      async run({ key, input }, context) {
        const prepared = await prepare(input.taskDir ?? join(starterTasksDir(), key.case), context.signal);
        const repairer =
          repairers.get(key.agent) ?? (await createRepairer(key.agent, model, options.sandbox));
        if (isClosedBook(key) && typeof repairer !== 'string')
          return runClosedBook({ prepared, agent: repairer, maxTurns, options }, context);
        const { dir, prompts } = prepared.environment.task;
        const prompt = prompts[key.variant as PromptType];
        if (prompt === undefined)
          throw new InputError(`${join(dir, `${key.variant}.md`)}: no such file, or it is empty`);
        return runTrial({ prepared, repairer, prompt, maxTurns, options }, context);
      },
    };
  },
};

async function createRepairer(
  text: string,
  model: ModelSettings,
  sandbox?: SandboxChoice,
): Promise<Repairer> {
  const spec = parseAgentSpec(text);
  checkRepairAgent(spec);
  if (spec.type !== 'baseline') return createToolAgent(spec, model, sandbox);
  return spec.name === 'oracle' ? 'oracle' : 'abstain';
}
