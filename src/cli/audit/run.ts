import { availableParallelism } from 'node:os';
import { posix } from 'node:path';
import {
  type AuditSettings,
  auditTrack,
  formatAuditSummary,
  planAudit,
  type StaticSettings,
  writeOutcomes,
} from '../../audit/index.js';
import { PLAN_LIMITS } from '../../audit/model/plan.js';
import { assertOutcomesReplaceable } from '../../audit/outcomes-output.js';
import { requestsFrom } from '../../audit/source/requests.js';
import { InputError } from '../../errors/index.js';
import { type AgentFlags, agentsFrom } from '../options/agent.js';
import type { RunFlags } from '../options/run.js';
import { type SandboxFlags, sandboxChoiceFrom } from '../options/sandbox.js';
import { type SourceFlags, sourceOptionsFrom } from '../options/source.js';
import { type JsonFlag, printResult } from '../output.js';
import { runWithProgress } from '../run-with-progress.js';

export interface TargetFlags extends SourceFlags, SandboxFlags, JsonFlag {
  repo?: string;
  fix?: string;
  instances?: string;
  tests?: string[];
  out: string;
}

interface AuditFlags
  extends TargetFlags,
    AgentFlags,
    RunFlags,
    Omit<StaticSettings, 'memoryMb' | 'timeoutSeconds'> {
  memoryLimit?: number;
  timeout?: number;
  attempts?: number;
}

export async function targetsOf(flags: TargetFlags): ReturnType<typeof requestsFrom> {
  const testPaths = flags.tests?.map((path) => posix.normalize(path));
  return (await requestsFrom(flags, sourceOptionsFrom(flags))).map((request) => ({ ...request, testPaths }));
}

export async function runAudit(flags: AuditFlags): Promise<void> {
  await assertOutcomesReplaceable(flags.out);
  const { agents, model } = await agentsFrom(flags);
  const settings: AuditSettings = {
    source: sourceOptionsFrom(flags),
    sandbox: sandboxChoiceFrom(flags),
    model,
    static: staticSettingsFrom(flags),
    maxAttempts: flags.attempts,
  };
  const plan = planAudit(await targetsOf(flags), agents.length > 0 ? agents : ['static'], settings);
  // Builds use every core, and the hang oracle needs runs that are not starved.
  const workers = flags.workers ?? Math.max(1, Math.floor(availableParallelism() / 4));
  await runWithProgress({ track: auditTrack, plan, outDir: flags.out }, { ...flags, workers });
  const summary = await writeOutcomes(flags.out);
  printResult(flags, summary, () => formatAuditSummary(summary));
}

function staticSettingsFrom({
  setup,
  build,
  run,
  control,
  oracle,
  property,
  memoryLimit,
  timeout,
}: AuditFlags): StaticSettings {
  const blank = Object.entries({ setup, build, run, control }).find(([, command]) => command?.trim() === '');
  if (blank) throw new InputError(`--${blank[0]} is empty. Give a command, or leave it out.`);
  if (property !== undefined && property.trim().length < 10)
    throw new InputError('--property: state the security property in a sentence.');
  if ((timeout ?? 0) > PLAN_LIMITS.seconds)
    throw new InputError(`--timeout: give at most ${PLAN_LIMITS.seconds} seconds.`);
  if (memoryLimit !== undefined && (memoryLimit < 32 || memoryLimit > 16_384))
    throw new InputError('--memory-limit: give from 32 to 16384 MB.');
  return { setup, build, run, control, oracle, property, memoryMb: memoryLimit, timeoutSeconds: timeout };
}
