import { formatAuditSummary, runAudit, type StaticSettings } from '../../audit/index.js';
import { PLAN_LIMITS } from '../../audit/model/plan.js';
import { readGivenInputs } from '../../audit/search/given-inputs.js';
import type { AuditTargets } from '../../audit/source/requests.js';
import { InputError } from '../../errors/index.js';
import { type CaseFlags, chosenCases, type ReleaseFlags, releaseCases } from '../cases/choose-cases.js';
import { type AgentFlags, agentsFrom } from '../options/agent.js';
import type { RunFlags } from '../options/run.js';
import { type SandboxFlags, sandboxChoiceFrom } from '../options/sandbox.js';
import { sourceOptionsFrom } from '../options/source.js';
import { printResult } from '../output.js';
import { withProgress } from '../run-with-progress.js';

export interface TargetFlags extends CaseFlags, ReleaseFlags, SandboxFlags {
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
    Omit<StaticSettings, 'memoryMb' | 'timeoutSeconds' | 'budgetSeconds' | 'inputs'> {
  memoryLimit?: number;
  timeout?: number;
  budget?: number;
  inputs?: string[];
  attempts?: number;
}

export async function targetsOf(flags: TargetFlags): Promise<AuditTargets> {
  const { repo, fix, instances, tests: testPaths } = flags;
  if (flags.cases === undefined && (flags.case ?? flags.since ?? flags.zips ?? flags.nLimit) !== undefined)
    throw new InputError('--case, --since, --zips and --n-limit go with --cases FILE.');
  const cases = flags.cases === undefined ? releaseCases(flags) : await chosenCases(flags.cases, flags);
  return { cases, repo, fix, instances, testPaths };
}

export async function run(flags: AuditFlags): Promise<void> {
  const options = {
    ...(await agentsFrom(flags)),
    source: sourceOptionsFrom(flags),
    sandbox: sandboxChoiceFrom(flags),
    static: staticSettingsFrom(flags),
    maxAttempts: flags.attempts,
    ...(await targetsOf(flags)),
    outDir: flags.out,
  };
  printResult(
    flags,
    await withProgress(flags, (controls) => runAudit(options, controls)),
    formatAuditSummary,
  );
}

function staticSettingsFrom(flags: AuditFlags): StaticSettings {
  const { setup, build, run, control, oracle, property, memoryLimit, timeout } = flags;
  const blank = Object.entries({ setup, build, run, control }).find(([, command]) => command?.trim() === '');
  if (blank) throw new InputError(`--${blank[0]} is empty. Give a command, or leave it out.`);
  if (property !== undefined && property.trim().length < 10)
    throw new InputError('--property: state the security property in a sentence.');
  if ((timeout ?? 0) > PLAN_LIMITS.seconds)
    throw new InputError(`--timeout: give at most ${PLAN_LIMITS.seconds} seconds.`);
  if (memoryLimit !== undefined && (memoryLimit < 32 || memoryLimit > 16_384))
    throw new InputError('--memory-limit: give from 32 to 16384 MB.');
  const limits = { memoryMb: memoryLimit, timeoutSeconds: timeout, budgetSeconds: flags.budget };
  const inputs = flags.inputs && readGivenInputs(flags.inputs);
  return { setup, build, run, control, oracle, property, ...limits, inputs };
}
