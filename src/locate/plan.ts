import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { parseAgentSpec } from '../agents/index.js';
import { type Case, declaredHash, LABEL_VERSION, type LabelVersion, type Source } from '../cases/index.js';
import { canonicalJson, sha256 } from '../host/index.js';
import { CLOSED_BOOK, closedBookPins, projectName } from '../memory/index.js';
import { manifestPath, type PlannedTrial, type RunPlan, readManifest } from '../runs/index.js';
import { protocolOf } from './functions/protocol.js';
import { locatorPin, usesTools } from './locators/open-locators.js';
import { PHASES, type Phase } from './result.js';
import { type LocateSettings, withLocateDefaults } from './settings.js';
import type { LocateInput } from './track.js';

export interface LocateOptions extends Partial<LocateSettings> {
  cases: Case[];
  /** Agent specs; `static` if left out. */
  agents?: string[];
  phases?: readonly Phase[];
  /** Also asks each model without the code, to measure what it remembers. */
  closedBook?: boolean;
  repeats?: number;
}

export function planLocate(
  options: LocateOptions,
): RunPlan<LocateSettings & { agents: string[] }, LocateInput> {
  const { cases, agents: given = ['static'], phases = PHASES, closedBook, repeats = 1, ...rest } = options;
  const settings = withLocateDefaults(rest);
  const specs = given.map(parseAgentSpec);
  const agents = specs.map(({ text }) => text);
  const models = closedBook ? specs.filter(usesTools).map(({ text }) => text) : [];
  const trialsOf = (input: LocateInput, asked: string[]): PlannedTrial<LocateInput>[] =>
    asked.flatMap((agent) =>
      Array.from({ length: repeats }, (_, index) => ({
        key: { case: input.case.id, agent, variant: input.phase, repeat: index + 1 },
        input,
      })),
    );
  return {
    settings: { ...settings, agents },
    pins: {
      protocol: protocolOf(settings),
      labels: settings.labels ?? 'declared',
      label_version: settings.labelVersion ?? LABEL_VERSION,
      ...(models.length > 0 && closedBookPins(settings.granularity)),
      ...Object.fromEntries(specs.map((spec) => [`agent ${spec.text}`, locatorPin(spec, settings)])),
      ...Object.fromEntries(cases.map((item) => [`case ${item.id}`, casePin(item, settings)])),
    },
    trials: cases.flatMap((item) => [
      ...(projectName(item) ? trialsOf({ case: item, phase: CLOSED_BOOK }, models) : []),
      ...phases.flatMap((phase) => trialsOf({ case: item, phase }, agents)),
    ]),
  };
}

/** The version of the label rule for a run in `dir`: that of the run which is there, else the newest. */
export async function labelVersionIn(dir: string): Promise<LabelVersion> {
  if (!existsSync(manifestPath(dir))) return LABEL_VERSION;
  const { pins } = await readManifest(dir);
  return (pins.label_version ?? 1) === 1 ? 1 : LABEL_VERSION;
}

/** Where a case's code lies is left out, so a run can go on from another clone or machine. */
function casePin(item: Case, { granularity }: LocateSettings): Record<string, unknown> {
  const { cwe, cweText, files, auditedFiles, auditedFunctions, vulnerable, fixed } = item;
  const digest = (value: unknown): string | undefined =>
    value === undefined ? undefined : sha256(canonicalJson(value)).slice(0, 12);
  return {
    cwe,
    cwe_description: digest(cweText),
    files: digest(files?.toSorted()),
    audited_files: digest(auditedFiles?.toSorted()),
    ...(granularity === 'function' && { audited_functions: digest(auditedFunctions?.toSorted()) }),
    vulnerable: sourcePin(vulnerable),
    fixed: sourcePin(fixed),
  };
}

function sourcePin(source: Source): string {
  const declared = declaredHash(source);
  if (declared !== undefined) return declared;
  if (source.type === 'release') return `${source.name}@${source.version}`;
  return source.type === 'zip' ? basename(source.path) : source.revision;
}
