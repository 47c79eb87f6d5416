import { realpath } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { InputError } from '../../errors/index.js';
import type { Rejection } from '../../formats/index.js';
import { readText } from '../../host/index.js';
import { type Attempt, runsOf } from '../model/attempt.js';
import { type Binding, type BoundFunction, type BoundLabel, SIDES, type Side } from '../model/binding.js';
import type { StoredVerdict } from '../model/verdict.js';
import {
  coverageOf,
  disputedLines,
  distinctFindings,
  type Levels,
  levelsOf,
} from '../verdict/observations.js';
import { readPackage } from './package.js';
import { rejectionOf } from './rejudge.js';

export interface SideView {
  side: Side;
  /** `hits` is null for a line with no code, or with no run. In a run that died, lines after the fault may seem to have run. */
  lines: { number: number; text: string; hits: number | null; disputed: boolean }[];
  exit_code: number | null;
  /** The first run's log, or the build's when there was no run. */
  log: string | null;
}

export interface AttemptView extends Levels, Pick<Attempt, 'number' | 'plan' | 'stop' | 'duration_ms'> {
  /** Each side and hybrid, with what it showed. */
  variants: { name: string; built: boolean; exit_code: number | null; violations: string[] }[];
}

export interface InstanceView extends Pick<Binding, 'repo' | 'fix_sha' | 'parent_sha'> {
  label: BoundLabel;
  /** With the seven checks. */
  verdict: StoredVerdict;
  /** Present when today's rules reject the stored decision. */
  today?: Rejection;
  /** On the attempt that decided. Empty when the label could not be bound. */
  sides: SideView[];
  history: AttemptView[];
}

const NO_LEVELS: Levels = { function_reached: false, disputed_lines_executed: false, violation_seen: false };

/** One instance for a reader, from its package. */
export async function readInstanceView(dir: string): Promise<InstanceView> {
  const evidence = await readPackage(dir);
  const { binding, label, verdict, attempts } = evidence;
  const bound = binding.functions.find(({ id }) => id === label.function_id);
  const shown = attempts.find(({ number }) => number === verdict.attempt) ?? attempts.at(-1);
  const { repo, fix_sha, parent_sha } = binding;
  return {
    repo,
    fix_sha,
    parent_sha,
    label,
    verdict,
    today: await rejectionOf(evidence),
    sides: bound ? await Promise.all(SIDES.map((side) => sideView(dir, bound, side, shown))) : [],
    history: attempts.map((attempt) => attemptView(attempt, bound)),
  };
}

async function sideView(
  dir: string,
  bound: BoundFunction,
  side: Side,
  attempt: Attempt | undefined,
): Promise<SideView> {
  const runs = attempt ? runsOf(attempt, side) : [];
  const coverage = coverageOf(runs, bound.id);
  const disputed = attempt ? disputedLines(attempt, bound, side) : bound.changed_lines[side];
  const log = runs[0]?.log ?? attempt?.variants.find(({ name }) => name === side)?.build_log;
  const lines = (bound[side]?.text.split(/\r?\n/) ?? []).map((text, index) => {
    const number = (bound[side]?.start_line ?? 0) + index;
    return { number, text, hits: coverage?.lines[number] ?? null, disputed: disputed.includes(number) };
  });
  return { side, lines, exit_code: runs[0]?.exit_code ?? null, log: log ? await readLog(dir, log) : null };
}

/** The schema keeps the name inside the package. A link could still lead out of it. */
async function readLog(dir: string, log: string): Promise<string> {
  const root = await realpath(dir);
  const target = await realpath(join(root, log)).catch(() => join(root, log));
  if (!target.startsWith(root + sep)) throw new InputError(`${dir} is invalid: ${log} leads out of it`);
  return readText(target);
}

export function attemptView(attempt: Attempt, bound: BoundFunction | undefined): AttemptView {
  const { number, plan, stop, duration_ms } = attempt;
  const variants = attempt.variants.map(({ name, built }) => {
    const runs = runsOf(attempt, name);
    const violations = distinctFindings(runs).map(({ summary, frames: [site] }) =>
      site ? `${summary} in ${site.symbol} at ${site.file}:${site.line}` : summary,
    );
    return { name, built, exit_code: runs[0]?.exit_code ?? null, violations };
  });
  return { number, plan, stop, duration_ms, variants, ...(bound ? levelsOf(attempt, bound) : NO_LEVELS) };
}
