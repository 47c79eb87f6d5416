import { join } from 'node:path';
import { readText } from '../../host/index.js';
import { type AttemptView, attemptView } from '../evidence/view.js';
import { type Attempt, runsOf } from '../model/attempt.js';
import type { BoundFunction, BoundLabel } from '../model/binding.js';
import type { Verdict } from '../model/verdict.js';
import type { AuditSession } from '../session.js';
import { coldLines, type Levels, levelsOf } from '../verdict/observations.js';

// What a controller is told. It is built from the binding and the measurements, which hold no expected answer.

const DIFF_CHARACTERS = 30_000;
const LOG_CHARACTERS = 3000;

function excerpt(text: string, limit: number): string {
  return text.length <= limit
    ? text
    : `${text.slice(0, limit / 2)}\n[${text.length - limit} characters left out]\n${text.slice(-limit / 2)}`;
}

function boundOf({ record }: AuditSession, label: BoundLabel): BoundFunction | undefined {
  return record.binding.functions.find(({ id }) => id === label.function_id);
}

export async function briefing(session: AuditSession): Promise<string> {
  const { binding, dir } = session.record;
  const labels = binding.labels.map((label) => {
    const bound = boundOf(session, label);
    const head = `## ${label.function_id ?? label.instance}\n${[label.dataset, label.instance, label.cve, ...(label.cwe ?? [])].filter(Boolean).join(' ')}`;
    if (!bound || label.barrier) return `${head}\nCannot be measured. It needs ${label.barrier}.`;
    const { start_line, text } = bound.vulnerable;
    const marked = (line: number): string => (bound.changed_lines.vulnerable.includes(line) ? '*' : ' ');
    const source = text
      .split('\n')
      .map((line, index) => `${start_line + index}${marked(start_line + index)} ${line}`);
    const changes = bound.changes.map(({ kind, text: edit }) => `- ${kind}: ${edit}`);
    return [
      head,
      'What the fix changes:',
      ...changes,
      'Vulnerable revision (* marks a disputed line):',
      excerpt(source.join('\n'), DIFF_CHARACTERS),
    ].join('\n');
  });
  const diff = excerpt(await readText(join(dir, 'source/fix.diff')), DIFF_CHARACTERS);
  return [`# ${binding.project}, fix ${binding.fix_sha}`, ...labels, `## The fix\n${diff}`].join('\n\n');
}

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
  logs: Record<string, string>;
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
    ].flatMap(([run]) => run?.log ?? []),
  ];
  const logs: Record<string, string> = {};
  for (const path of paths)
    logs[path] = excerpt(await readText(join(session.record.dir, path)), LOG_CHARACTERS);
  const { number, stop, duration_ms, variants } = attemptView(attempt, undefined);
  return { attempt: number, stop, duration_ms, variants, levels, standings: standings(session), logs };
}

export function formatFeedback(reply: Feedback): string {
  const yes = (level: boolean): string => (level ? 'yes' : 'no');
  return [
    ...Object.entries(reply.logs).map(([path, text]) => `== ${path}\n${text.trimEnd()}`),
    `== Attempt ${reply.attempt}: ${reply.stop}, in ${(reply.duration_ms / 1000).toFixed(1)} s`,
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
  ].join('\n');
}
