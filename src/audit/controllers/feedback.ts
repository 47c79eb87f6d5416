import { join } from 'node:path';
import { canonicalJson, readText } from '../../host/index.js';
import { type AttemptView, attemptView } from '../evidence/view.js';
import { type Attempt, runsOf } from '../model/attempt.js';
import type { Verdict } from '../model/verdict.js';
import type { AuditSession } from '../session.js';
import { coldLines, type Levels, levelsOf } from '../verdict/observations.js';
import { boundOf, excerpt, someOf } from './briefing.js';
import { type StarterPlan, starterOf } from './starter-plan.js';

const LOG_CHARACTERS = 3000;
const HYBRID_LOG_CHARACTERS = 600;
const PROGRAMS_SHOWN = 8;

export type Standing = Pick<Verdict, 'outcome' | 'missing'> & { function: string };

export function standings(session: AuditSession): Standing[] {
  return session.record.binding.labels.map((label) => {
    const { outcome, missing } = session.verdict(label);
    return { function: label.function_id ?? label.instance, outcome, missing };
  });
}

export function formatStandings(all: Standing[]): string {
  return all
    .flatMap(({ function: id, outcome, missing }) => [
      `${id}: ${outcome}`,
      ...missing.map((gap) => `  missing: ${gap}`),
    ])
    .join('\n');
}

export interface Feedback extends Pick<AttemptView, 'stop' | 'duration_ms' | 'variants'> {
  attempt: number;
  levels: (Levels & { function: string; cold_lines: number[] })[];
  standings: Standing[];
  /** Excerpts, by their paths in the session's record. */
  logs: Record<string, string>;
  /** The instrumented programs and libraries of the vulnerable side. */
  programs: string[];
  /** After the detected build has failed: that build, changed as its errors suggest. */
  mended?: Pick<StarterPlan, 'setup' | 'build'>;
}

/** The reply to an attempt: the three levels, the logs that explain them, and where each label now stands. */
export async function feedback(session: AuditSession, attempt: Attempt): Promise<Feedback> {
  const levels = session.measurable.flatMap((label) => {
    const bound = boundOf(session, label);
    if (!bound) return [];
    return { function: bound.id, ...levelsOf(attempt, bound), cold_lines: coldLines(attempt, bound) };
  });
  const paths = [
    ...attempt.variants
      .filter(({ name, built }) => !built && /^(vulnerable|fixed)$/.test(name))
      .map(({ build_log }) => build_log),
    ...[
      runsOf(attempt, 'vulnerable', 'search'),
      runsOf(attempt, 'vulnerable'),
      runsOf(attempt, 'vulnerable', 'control'),
      runsOf(attempt, 'fixed'),
      attempt.unobserved ?? [],
    ].flatMap(([run]) => run?.log ?? []),
  ];
  const logs: Record<string, string> = {};
  for (const path of paths)
    logs[path] = excerpt(await readText(join(session.record.dir, path)), LOG_CHARACTERS);
  for (const { built, build_log } of attempt.variants) {
    if (built || build_log in logs) continue;
    const errors = (await readText(join(session.record.dir, build_log))).match(/^.*\berror\b.*$/gm) ?? [];
    logs[build_log] = errors.join('\n').slice(0, HYBRID_LOG_CHARACTERS);
  }
  const mended = attempt.stop === 'build-failed' ? await mendedBuild(session) : undefined;
  const programs = Object.keys(runsOf(attempt, 'vulnerable')[0]?.binaries ?? {});
  const { number, stop, duration_ms, variants } = attemptView(attempt, undefined);
  return {
    attempt: number,
    stop,
    duration_ms,
    variants,
    levels,
    standings: standings(session),
    logs,
    programs,
    mended,
  };
}

/** The detected build, if the last attempt has changed it. */
async function mendedBuild(session: AuditSession): Promise<Feedback['mended']> {
  const { attempts } = session.record;
  const before = await starterOf(session, attempts.slice(0, -1));
  const now = await starterOf(session, attempts);
  const changed = now?.builds.find((one, at) => canonicalJson(one) !== canonicalJson(before?.builds[at]));
  return changed && { setup: changed.setup, build: changed.build };
}

export function formatFeedback(reply: Feedback): string {
  const yes = (level: boolean): string => (level ? 'yes' : 'no');
  return [
    ...Object.entries(reply.logs).map(([path, text]) => `== ${path}\n${text.trimEnd()}`),
    `== Attempt ${reply.attempt}: ${reply.stop}, in ${(reply.duration_ms / 1000).toFixed(1)} s`,
    ...(reply.programs.length > 0 ? [`Built: ${someOf(reply.programs, PROGRAMS_SHOWN)}`] : []),
    ...reply.variants.map(({ name, built, exit_code, violations }) =>
      built
        ? `${name}: exit code ${exit_code ?? 'none'}; ${violations.join('; ') || 'no violation'}`
        : `${name}: did not build`,
    ),
    ...reply.levels.map(
      (one) =>
        `${one.function}: reached ${yes(one.function_reached)}, disputed lines ${yes(one.disputed_lines_executed)}${one.cold_lines.length > 0 ? ` (not ${one.cold_lines.join(', ')})` : ''}, violation ${yes(one.violation_seen)}`,
    ),
    formatStandings(reply.standings),
    ...(reply.mended
      ? [`The detected build was mended for these errors. Try again with it: ${JSON.stringify(reply.mended)}`]
      : []),
  ].join('\n');
}
