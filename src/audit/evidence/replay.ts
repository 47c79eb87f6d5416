import { join } from 'node:path';
import type { Outcome } from '../../formats/index.js';
import { canonicalJson, withTempDir } from '../../host/index.js';
import { runAttempt } from '../lab/run-attempt.js';
import { type Attempt, runsOf } from '../model/attempt.js';
import { SIDES } from '../model/binding.js';
import type { SessionOptions } from '../session.js';
import { type TreeFile, textFile } from '../source/compose-tree.js';
import { distinctFindings, signatureOf } from '../verdict/observations.js';
import { witnessesOf } from '../verdict/witness.js';
import { readPackage, verdictOf } from './package.js';
import { type AuditRecord, openLaboratory, readTreeFile, writeTreeFile } from './record.js';
import { followsFromNewRules } from './rejudge.js';

export interface ReplayOptions extends SessionOptions {
  /** Every attempt, not only those that the verdict rests on. */
  all?: boolean;
  /** Where the new logs and measurements go. Left out, they are not kept. */
  outDir?: string;
}

export interface Replay {
  recorded: Outcome;
  replayed: Outcome;
  attempts: number[];
  /** Exit codes, violations and outcomes that came out otherwise. Empty when the package replays. */
  differences: string[];
  /** Another compiler gives other binaries and may give the same observations, so this is no difference. */
  same_binaries: boolean;
  duration_ms: number;
}

/** Cold replay: builds and runs again from the package alone, in fresh sandboxes, and adjudicates anew. */
export async function replayPackage(dir: string, options: ReplayOptions = {}): Promise<Replay> {
  const start = performance.now();
  const evidence = await readPackage(dir);
  const { verdict, label } = evidence;
  const chosen = evidence.attempts.filter(
    (attempt) =>
      options.all ||
      attempt.number === (verdict.attempt ?? evidence.attempts.length) ||
      (verdict.outcome === 'label_correction' && witnessesOf(attempt).length > 0),
  );
  const again = chosen.length > 0 ? await measureAgain(evidence, chosen, options) : [];
  const attempts = evidence.attempts.map((old) => again.find(({ number }) => number === old.number) ?? old);
  const replayed = verdictOf({ ...evidence, attempts }, label, verdict.argued).outcome;
  // Today's rules may judge the stored runs otherwise, which is no failure to replay.
  const reproduced =
    replayed === verdict.outcome ||
    (followsFromNewRules(verdict, replayed) &&
      verdictOf(evidence, label, verdict.argued).outcome === replayed);
  const pairs = chosen.map((old, index) => [old, again[index] as Attempt] as const);
  const binaries = (attempt: Attempt): string =>
    canonicalJson(SIDES.map((side) => runsOf(attempt, side)[0]?.binaries));
  return {
    recorded: verdict.outcome,
    replayed,
    attempts: chosen.map(({ number }) => number),
    differences: [
      ...pairs.flatMap(([old, now]) => differences(old, now)),
      ...(reproduced ? [] : [`the outcome is ${replayed}, not ${verdict.outcome}`]),
    ],
    same_binaries: pairs.every(([old, now]) => binaries(old) === binaries(now)),
    duration_ms: Math.round(performance.now() - start),
  };
}

function measureAgain(record: AuditRecord, attempts: Attempt[], options: ReplayOptions): Promise<Attempt[]> {
  const { dir, binding } = record;
  const { outDir } = options;
  return withTempDir(async (work) => {
    const files = binding.functions.map(({ file }) => file);
    const lab = await openLaboratory(record, { ...options, dir: work, files });
    const again: Attempt[] = [];
    for (const { number, driver: origin, plan, driver_files } of attempts) {
      const driver = new Map<string, TreeFile>();
      for (const path of driver_files)
        driver.set(path, await readTreeFile(join(dir, `attempts/${number}/driver`, path)));
      const made = await runAttempt(lab, { number, origin, plan, driver });
      again.push(made.attempt);
      if (outDir === undefined) continue;
      made.files.set(`attempts/${number}/attempt.json`, textFile(JSON.stringify(made.attempt, null, 2)));
      for (const [path, file] of made.files) await writeTreeFile(join(outDir, path), file);
    }
    return again;
  });
}

function differences(old: Attempt, now: Attempt): string[] {
  const observed = (attempt: Attempt, side: string): string => {
    const runs = runsOf(attempt, side);
    if (runs.length === 0) return 'no run';
    const codes = new Set(runs.map(({ limit, exit_code }) => (limit ? 'a limit' : `exit code ${exit_code}`)));
    return [...[...codes].sort(), ...distinctFindings(runs).map(signatureOf).sort()].join(', ');
  };
  return SIDES.filter((side) => observed(old, side) !== observed(now, side)).map(
    (side) =>
      `attempt ${old.number}, ${side} side: recorded ${observed(old, side)}; now ${observed(now, side)}`,
  );
}
