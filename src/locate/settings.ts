import type { ModelSettings } from '../agents/index.js';
import type { LabelRule, LabelVersion, SourceOptions } from '../cases/index.js';
import type { SandboxChoice, SandboxLimits } from '../sandbox/index.js';
import type { ToolTexts } from './tool-texts.js';

export const PROTOCOLS = ['vulntrial', 'upstream'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

export const GRANULARITIES = ['file', 'function'] as const;

/** How agents are asked. Plain JSON. */
export interface LocatorSettings {
  /** `upstream` keeps VLoc Bench's command check and scoring rules, faults included, for comparison. */
  protocol: Protocol;
  /** What agents are asked for; files if left out. */
  granularity?: (typeof GRANULARITIES)[number];
  maxTurns: number;
  maxCommands: number;
  commandTimeoutSeconds: number;
  /** No command check; the read-only mount still holds. */
  permissive: boolean;
  /** Hands a model the ranker's shortlist at the start. */
  assist: boolean;
  /** The text of a system prompt in place of ours. */
  systemPrompt?: string;
  /** The text of a user prompt in place of ours. `{weaknesses}` stands for the CWE descriptions. */
  userPrompt?: string;
  toolTexts?: Partial<ToolTexts>;
  /** `static` answers "none" below this confidence. */
  threshold?: number;
  /** Keeps only those findings of a `sarif:` analyser that belong to the CWE asked for. */
  sarifByCwe: boolean;
  model: ModelSettings;
  sandbox: SandboxChoice;
  limits: SandboxLimits;
}

export interface LocateSettings extends LocatorSettings {
  sources: SourceOptions;
  /** Derives every case's labels from its diff by this rule, in place of declared ones. */
  labels?: LabelRule;
  /** The version of the `vulntrial` rule; the newest if left out. */
  labelVersion?: LabelVersion;
}

export const REPO_ROOT = '/workspace/repo';

/** VLoc Bench's own. */
export const LOCATE_DEFAULTS = {
  protocol: 'vulntrial',
  maxTurns: 20,
  maxCommands: 15,
  commandTimeoutSeconds: 10,
  permissive: false,
  assist: false,
  sarifByCwe: false,
  model: { temperature: 0.3, maxTokens: 16_384 },
  sandbox: {},
  limits: { cpus: 2, memoryBytes: 4 * 2 ** 30, processes: 256 },
  sources: {},
} as const satisfies LocateSettings;

export function withLocateDefaults(given: Partial<LocateSettings>): LocateSettings {
  return {
    ...LOCATE_DEFAULTS,
    ...defined(given),
    model: { ...LOCATE_DEFAULTS.model, ...defined(given.model ?? {}) },
    limits: { ...LOCATE_DEFAULTS.limits, ...defined(given.limits ?? {}) },
  };
}

function defined<Values extends object>(values: Values): Partial<Values> {
  return Object.fromEntries(
    Object.entries(values).filter(([, value]) => value !== undefined),
  ) as Partial<Values>;
}
