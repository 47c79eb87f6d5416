import { existsSync, readFileSync, statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import type { TraceEvent } from '../agents/index.js';
import { errorCode, errorMessage, InputError } from '../errors/index.js';
import { parseJson, readText } from '../host/index.js';
import { manifestPath, tracePath, trialId, trialPath } from './run-folder.js';
import {
  manifestSchema,
  type RunManifest,
  type StoredTrial,
  traceSchema,
  trialSchema,
} from './stored-format.js';
import type { TrialKey } from './track.js';

/** Given as a string, Node would build this anew for each of many thousand files. */
const AS_TEXT = { encoding: 'utf8' } as const;

export interface StoredRun<Result> {
  manifest: RunManifest;
  /** In the order of the plan. */
  trials: StoredTrial<Result>[];
  /** Planned, with no whole record. */
  pending: TrialKey[];
  /** The pending trials whose record is there but cut short or altered. */
  damaged: TrialKey[];
}

export interface StoredTrack<Result> {
  name: string;
  resultSchema: z.ZodType<Result>;
}

export async function readManifest(dir: string): Promise<RunManifest> {
  const path = manifestPath(dir);
  if (!existsSync(path)) throw new InputError(`${dir} is not a run folder: it has no run.json`);
  return parseJson(manifestSchema, await readText(path), path);
}

/** Reads a run without its traces. Safe while the run goes on. */
export async function readRun<Result>(dir: string, track: StoredTrack<Result>): Promise<StoredRun<Result>> {
  const manifest = await readManifest(dir);
  if (manifest.track !== track.name) {
    throw new InputError(
      `${dir} holds a ${manifest.track} run, not a ${track.name} run. Choose another folder.`,
    );
  }
  const read = trialReader(dir, track);
  const run: StoredRun<Result> = { manifest, trials: [], pending: [], damaged: [] };
  for (const [index, key] of manifest.planned.entries()) {
    const trial = read(trialId(key));
    if (typeof trial === 'object') run.trials.push(trial);
    else run.pending.push(key);
    if (trial === 'damaged') run.damaged.push(key);
    if (index % 512 === 511) await setImmediate();
  }
  return run;
}

/** Reads single trials by id. Synchronous, which for many small files is several times as fast. */
export function trialReader<Result>(
  dir: string,
  track: StoredTrack<Result>,
): (id: string) => StoredTrial<Result> | 'absent' | 'damaged' {
  const schema = z.compile(trialSchema(track.resultSchema));
  return (id) => {
    try {
      const trial = schema.safeParse(JSON.parse(readFileSync(trialPath(dir, id), AS_TEXT))).data;
      if (trial?.id !== id) return 'damaged';
      const traceBytes = statSync(tracePath(dir, id), { throwIfNoEntry: false })?.size;
      return trial.trace_bytes === traceBytes ? trial : { ...trial, trace_lost: true };
    } catch (error) {
      if (error instanceof SyntaxError) return 'damaged';
      if (errorCode(error) === 'ENOENT') return 'absent';
      throw error;
    }
  };
}

let compiledTraceSchema: typeof traceSchema | undefined;

/** In place of a trace that is missing or damaged comes one note that says so. */
export async function readTrace(dir: string, id: string): Promise<TraceEvent[]> {
  const path = tracePath(dir, id);
  compiledTraceSchema ??= z.compile(traceSchema);
  try {
    return parseJson(compiledTraceSchema, readFileSync(path, AS_TEXT), path).events;
  } catch (error) {
    if (!existsSync(trialPath(dir, id)))
      throw new InputError(`${path}: ${errorMessage(error)}`, { cause: error });
    return [{ type: 'note', text: `The trace is lost: ${tracePath('.', id)} is missing or damaged.` }];
  }
}

/** What a trial's attempts have cost, as far as their models have prices. */
export function trialCost(trial: StoredTrial<unknown>): number {
  return trial.earlier_cost_usd + (trial.usage.cost_usd ?? 0);
}
