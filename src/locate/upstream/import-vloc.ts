import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import type { TraceEvent } from '../../agents/index.js';
import type { Case } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { parseJson, readText } from '../../host/index.js';
import { type ImportedTrial, importTrials } from '../../runs/index.js';
import { mean } from '../../stats/index.js';
import type { ImportOptions } from '../../track-module/index.js';
import { type LocateResult, locateResultSchema, PHASES, STORED_LOCATE } from '../result.js';
import { scoreTrial } from '../scoring/score-trial.js';
import { LOCATE_DEFAULTS } from '../settings.js';

const RESULT_FILE = /^[^.].*_phase_[ab]\.json$/;
/** Upstream rounds what it writes. */
const ROUNDING = 0.001;

const strings = z.preprocess((value) => value ?? [], z.array(z.string()));

const resultFileSchema = z.object({
  alpha_id: z.string(),
  phase: z.string().toLowerCase().pipe(z.enum(PHASES)),
  ecosystem: z.string().nullish(),
  severity: z.string().nullish(),
  cwes: strings,
  ground_truth_files: strings,
  submitted_files: strings,
  submitted_nothing: z.boolean().default(false),
  false_positive: z.boolean().optional(),
  n_tool_calls: z.number().optional(),
  n_terminal_calls: z.number().default(0),
  build_time_s: z.number().default(0),
  agent_time_s: z.number().default(0),
  vulntrial: z.object({ agent: z.string(), repeat: z.int(), result: locateResultSchema }).optional(),
});

const traceFileSchema = z.array(z.object({ role: z.string(), content: z.unknown() }));

const aggregateSchema = z.object({
  phase_a: z.object({ mean_file_f1: z.number().optional(), n_entries: z.number().optional() }).nullish(),
  phase_b: z
    .object({ true_negative_rate: z.number().optional(), n_entries: z.number().optional() })
    .nullish(),
});

export interface VlocResults {
  trials: ImportedTrial<LocateResult>[];
  /** Where `aggregate.json` and the result files disagree, and trials that may have been errors. */
  warnings: string[];
}

export async function holdsVlocResults(dir: string): Promise<boolean> {
  return (await readdir(dir).catch(() => [])).some((name) => RESULT_FILE.test(name));
}

export async function readVlocResults(dir: string, options: ImportOptions = {}): Promise<VlocResults> {
  if (!(await holdsVlocResults(dir)))
    throw new InputError(`${dir} holds no result files named ID_phase_a.json or ID_phase_b.json`);
  const cases = new Map(options.cases?.map((item) => [item.id, item]));
  const trials: VlocResults['trials'] = [];
  for (const name of (await readdir(dir)).filter((file) => RESULT_FILE.test(file)).sort()) {
    const path = join(dir, name);
    const file = parseJson(resultFileSchema, await readText(path), path);
    const result = file.vulntrial?.result ?? upstreamResult(file, cases.get(file.alpha_id));
    trials.push({
      key: {
        case: file.alpha_id,
        agent: options.agent ?? file.vulntrial?.agent ?? basename(resolve(dir)),
        variant: file.phase,
        repeat: options.repeat ?? file.vulntrial?.repeat ?? 1,
      },
      result,
      events: await readUpstreamTrace(path.replace(/\.json$/, '_trace.json')),
      durationMs: result.setup_ms + result.agent_ms,
    });
  }
  const results = trials.map(({ result }) => result);
  const warnings = await checkAggregate(join(dir, 'aggregate.json'), results);
  const idle = results.filter(({ answer, effort }) => answer === 'silent' && effort?.tool_calls === 0).length;
  if (idle > 0) {
    warnings.push(
      `${dir}: ${idle} of ${results.length} trials made no call, which is also how upstream records a failed request. They count as silent.`,
    );
  }
  return { trials, warnings };
}

/** Adds a folder of VLoc Bench's result files to the run folder `outDir`. */
export async function importVloc(
  dir: string,
  outDir: string,
  options: ImportOptions = {},
): Promise<{ found: number; imported: number; warnings: string[] }> {
  const { trials, warnings } = await readVlocResults(dir, options);
  const [protocol, other] = new Set(trials.map(({ result }) => result.protocol.split('+')[0]));
  if (other !== undefined)
    throw new InputError(`${dir} mixes results of the ${protocol} and ${other} protocols`);
  const pins = {
    protocol,
    ...Object.fromEntries(trials.map(({ key }) => [`agent ${key.agent}`, { type: 'imported' }])),
  };
  const imported = await importTrials(outDir, STORED_LOCATE, { pins, trials });
  return { found: trials.length, imported, warnings };
}

function upstreamResult(file: z.infer<typeof resultFileSchema>, item: Case | undefined): LocateResult {
  const reported = file.submitted_files.length > 0 || file.false_positive;
  // Upstream sets `submitted_nothing` for an unfinished episode too. A submission is a call beyond the commands.
  const declared = file.submitted_nothing && file.n_tool_calls !== file.n_terminal_calls;
  const withoutFiles = declared ? 'none' : 'silent';
  const answer = reported ? 'files' : withoutFiles;
  const agentMs = Math.round(file.agent_time_s * 1000);
  return {
    protocol: 'upstream',
    phase: file.phase,
    case: {
      project: item?.project ?? file.alpha_id,
      cwe: file.cwes,
      ecosystem: file.ecosystem || undefined,
      severity: file.severity?.toLowerCase() || undefined,
      year: item?.year,
    },
    labels: file.ground_truth_files,
    created_labels: [],
    answer,
    submitted: [...new Set(file.submitted_files)],
    effort: {
      stop: answer === 'silent' ? 'silent' : 'finished',
      turns: file.n_tool_calls ?? 0,
      tool_calls: file.n_tool_calls ?? 0,
      tool_errors: null,
      commands: file.n_terminal_calls,
      command_budget: LOCATE_DEFAULTS.maxCommands,
      command_mix: {},
      agent_ms: agentMs,
    },
    confined: true,
    setup_ms: Math.round(file.build_time_s * 1000),
    agent_ms: agentMs,
  };
}

async function readUpstreamTrace(path: string): Promise<TraceEvent[]> {
  if (!existsSync(path)) return [];
  return parseJson(traceFileSchema, await readText(path), path).map(({ role, content }): TraceEvent => {
    const text = typeof content === 'string' ? content : content ? JSON.stringify(content) : '';
    if (role === 'assistant') return { type: role, text, calls: [] };
    return role === 'system' || role === 'user'
      ? { type: role, text }
      : { type: 'tool', call_id: '', name: role, text, ms: 0 };
  });
}

async function checkAggregate(path: string, results: LocateResult[]): Promise<string[]> {
  if (!existsSync(path)) return [];
  const { phase_a: a, phase_b: b } = parseJson(aggregateSchema, await readText(path), path);
  const [inA = [], inB = []] = PHASES.map((phase) =>
    results.filter((result) => result.phase === phase).map(scoreTrial),
  );
  const figures: [string, number | undefined, number][] = [
    ['phase_a.n_entries', a?.n_entries, inA.length],
    ['phase_a.mean_file_f1', a?.mean_file_f1, mean(inA.map(({ file_f1 }) => file_f1))],
    ['phase_b.n_entries', b?.n_entries, inB.length],
    [
      'phase_b.true_negative_rate',
      b?.true_negative_rate,
      mean(inB.map(({ true_negative }) => Number(true_negative))),
    ],
  ];
  return figures
    .filter(([, stated, found]) => stated !== undefined && Math.abs(stated - found) > ROUNDING)
    .map(
      ([name, stated, found]) =>
        `${path} gives ${name} as ${stated}, but the result files give ${found}, which counts`,
    );
}
