import { basename, dirname } from 'node:path';
import { agentPin, type ModelSettings, parseAgentSpec } from '../agents/index.js';
import { InputError } from '../errors/index.js';
import { REPAIR_FORMAT } from '../formats/index.js';
import { sha256 } from '../host/index.js';
import { CLOSED_BOOK, closedBookPins } from '../memory/index.js';
import type { PlannedTrial, RunPlan } from '../runs/index.js';
import { groupBy } from '../stats/index.js';
import { taskProjectName } from './closed-book.js';
import type { EnvironmentOptions } from './environment/environment.js';
import { MAX_TURNS } from './grading/verdict.js';
import { PROMPT_TYPES, type PromptType } from './results/result.js';
import { checkRepairAgent, systemPrompt, userPrompt } from './run-trial.js';
import { starterTasksDir } from './tasks/find-tasks.js';
import { loadTask, type RepairTask } from './tasks/load-task.js';
import type { RepairInput, RepairSettings } from './track.js';

export interface RepairPlanOptions {
  /** As `findTasks` gives them. */
  taskDirs: readonly string[];
  agents: readonly string[];
  model?: ModelSettings;
  /** Left out: all three, but for a forged task those that it has. */
  promptTypes?: readonly PromptType[];
  /** Also asks each model, without the code, which files the fix changed. */
  closedBook?: boolean;
  repeats?: number;
  maxTurns?: number;
  environment?: EnvironmentOptions;
}

const short = (text: string): string => sha256(text).slice(0, 16);

/** A broken task is planned like the rest: its trials end as errors that name the file and the cause. */
export async function planRepair(options: RepairPlanOptions): Promise<RunPlan<RepairSettings, RepairInput>> {
  const { taskDirs, model = {}, repeats = 1, maxTurns = MAX_TURNS, environment = {} } = options;
  const specs = options.agents.map(parseAgentSpec);
  if (specs.length === 0)
    throw new InputError('Name an agent with --agent, such as baseline:oracle or openai:MODEL.');
  for (const spec of specs) checkRepairAgent(spec);
  const agents = specs.map(({ text }) => text);

  const models = options.closedBook
    ? specs.filter(({ type }) => type !== 'baseline').map(({ text }) => text)
    : [];

  const pins: Record<string, unknown> = {
    protocol: {
      version: REPAIR_FORMAT,
      max_turns: maxTurns,
      prompts: short(systemPrompt(maxTurns) + userPrompt('')),
    },
    ...(models.length > 0 && closedBookPins()),
    ...Object.fromEntries(specs.map((spec) => [`agent ${spec.text}`, agentPin(spec, model)])),
  };
  const trials: PlannedTrial<RepairInput>[] = [];
  for (const dir of taskDirs) {
    const id = basename(dir);
    const task = await loadTask(dir).catch(() => undefined);
    if (task) pins[`set-up ${id}`] = short(task.setupDigest);
    for (const [type, text] of Object.entries(task?.prompts ?? {})) pins[`${type}.md ${id}`] = short(text);
    const input = { taskDir: dirname(dir) === starterTasksDir() ? null : dir };
    const closedBook = task && taskProjectName(task) ? [CLOSED_BOOK] : [];
    for (const variant of new Set([...(options.promptTypes ?? defaultPromptTypes(task)), ...closedBook])) {
      for (const agent of variant === CLOSED_BOOK ? models : agents) {
        for (let repeat = 1; repeat <= repeats; repeat++)
          trials.push({ key: { case: id, agent, variant, repeat }, input });
      }
    }
  }
  return { settings: { agents, model, maxTurns, environment }, pins, trials: acrossTasks(trials) };
}

function defaultPromptTypes(task: RepairTask | undefined): readonly PromptType[] {
  // Forge writes no diagnose.md without a model or a person, and that is no fault of the task.
  return PROMPT_TYPES.filter((type) => !(type === 'diagnose' && task?.meta.forged && !task.prompts.diagnose));
}

/** The first trial of each task comes first, so that environments are built side by side. */
function acrossTasks(trials: PlannedTrial<RepairInput>[]): PlannedTrial<RepairInput>[] {
  const byTask = [...groupBy(trials, ({ key }) => key.case).values()];
  const ranked = byTask.flatMap((own) => own.map((trial, rank) => ({ trial, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ trial }) => trial);
}
