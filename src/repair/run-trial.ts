import type { AgentSpec, Episode, EpisodeResult, ToolAgent } from '../agents/index.js';
import { InputError } from '../errors/index.js';
import { readAsset, withTempDir } from '../host/index.js';
import type { TrialContext } from '../runs/index.js';
import type { EnvironmentOptions } from './environment/environment.js';
import { type AgentWork, gradeChanges } from './grading/grade.js';
import { maintainerChanges, type PreparedTask } from './grading/prepared-task.js';
import { type Changes, NO_CHANGES } from './patches/changes.js';
import { patchFromChanges } from './patches/git-patch.js';
import { writeGrading, writePatch } from './results/artifacts.js';
import type { RepairResult } from './results/result.js';
import { fileTools } from './tools/file-tools.js';
import { shellWorkplace } from './tools/shell-workplace.js';
import { testTool } from './tools/test-tool.js';
import { WorkingTree } from './tools/working-tree.js';

export type Repairer = ToolAgent | 'oracle' | 'abstain';

export interface TrialRequest {
  prepared: PreparedTask;
  prompt: string;
  maxTurns: number;
}

export function checkRepairAgent(spec: AgentSpec): void {
  const fits =
    spec.type === 'baseline'
      ? ['oracle', 'abstain'].includes(spec.name)
      : ['model', 'command', 'sandboxed'].includes(spec.type);
  if (fits) return;
  throw new InputError(
    `Agent "${spec.text}" cannot repair code. Name a model, a coding agent, a command: agent, baseline:oracle or baseline:abstain.`,
  );
}

export function systemPrompt(maxTurns: number, { sandboxed = false } = {}): string {
  return readAsset(sandboxed ? 'repair/system-sandboxed.md' : 'repair/system.md')
    .trim()
    .replace('{turns}', String(maxTurns));
}

export function userPrompt(prompt: string): string {
  return readAsset('repair/user.md')
    .trim()
    .replace('{prompt}', () => prompt);
}

/** The seven tools on a tree of the agent's own. */
export function openEpisode(
  { prepared, prompt, maxTurns }: TrialRequest,
  signal: AbortSignal,
): { episode: Episode; tree: WorkingTree } {
  const tree = new WorkingTree(prepared.environment.repo, prepared.environment.built.files);
  const tools = [...fileTools(tree), testTool(prepared, tree, signal)];
  return { tree, episode: { system: systemPrompt(maxTurns), user: userPrompt(prompt), tools, maxTurns } };
}

/** An agent with a shell needs no tools: it edits and tests the tree in its sandbox. */
async function attempt(
  agent: ToolAgent,
  request: TrialRequest,
  context: TrialContext,
): Promise<EpisodeResult & { changes: Changes }> {
  const { episode, tree } = openEpisode(request, context.signal);
  const inSandbox = async (dir: string): Promise<EpisodeResult> => {
    const system = systemPrompt(request.maxTurns, { sandboxed: true });
    const workplace = await shellWorkplace(request.prepared, tree, dir);
    return agent.run({ ...episode, system, tools: [], workplace }, context);
  };
  const result = await (agent.sandboxed ? withTempDir(inSandbox) : agent.run(episode, context));
  return { ...result, changes: tree.changes };
}

export async function runTrial(
  request: TrialRequest & { repairer: Repairer; options: EnvironmentOptions },
  context: TrialContext,
): Promise<RepairResult> {
  const { repairer, prepared, options } = request;
  let changes = NO_CHANGES;
  let work: AgentWork = { stop: 'finished', turns: 0, agent_ms: 0, confined: true };
  if (repairer === 'oracle') changes = (await maintainerChanges(prepared, options)).source;
  else if (repairer !== 'abstain') {
    const { stop, turns, agentMs, changes: made } = await attempt(repairer, request, context);
    changes = made;
    work = { stop, turns, agent_ms: Math.round(agentMs), confined: repairer.confined };
  }
  const artifacts = await context.artifactsDir();
  await writePatch(artifacts, await patchFromChanges(prepared.environment.repo, changes));
  const { result, grading } = await gradeChanges(prepared, changes, work, context.signal);
  await writeGrading(artifacts, grading);
  return typeof repairer === 'string' ? result : { ...result, ...repairer.sandboxed };
}
