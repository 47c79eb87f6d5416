import type { Note, Outcome } from '../../formats/index.js';
import { type Attempt, runsOf } from '../model/attempt.js';
import type { BoundFunction } from '../model/binding.js';
import type { Check, Evidence, Verdict } from '../model/verdict.js';
import { againstTheLabel } from './against-the-label.js';
import { attribute, mayFollow } from './attribution.js';
import { barrierOf } from './barrier.js';
import { rationaleDefects, unresolvedSignals } from './correction.js';
import { attacksTurnedAway } from './for-the-label.js';
import {
  cweMismatch,
  equalBuilds,
  generatedCode,
  sourceDiscrepancy,
  statedProperty,
  testsDiffer,
} from './notes.js';
import { levelsOf, reached, siteOf, twoSided } from './observations.js';
import { oldGuardTrials } from './old-guards.js';
import { sevenChecks } from './seven-checks.js';
import { invertedDifferential, type Violation, violationsOf } from './witness.js';

/** Adjudication: the outcome that the evidence supports, and what a decision still lacks. */
export function adjudicate(evidence: Evidence): Verdict {
  const { label, attempts, attemptCount } = evidence;
  const bound = evidence.functions.find(({ id }) => id === label.function_id);
  if (!bound || label.barrier) return withoutDecision('not_measured', [label.barrier ?? 'a source binding']);

  const lost = Array.from({ length: attemptCount }, (_, index) => index + 1).filter(
    (number) => !attempts.some((attempt) => attempt.number === number && isWhole(attempt)),
  );
  if (lost.length > 0) {
    return withoutDecision('undecided', [`attempt ${lost.join(', ')}: the evidence is invalid without it`]);
  }
  const measured = attempts.filter((attempt) => observes(attempt, bound));
  if (measured.length === 0) {
    const lacking = label.obstacle ? [`${label.obstacle}, or a run on the extracted_function route`] : [];
    return withoutDecision('not_measured', [...lacking, barrierOf(attempts)]);
  }

  const verdict = confirm(evidence, bound) ?? correctOrLeave(evidence, bound, measured);
  return { ...verdict, notes: [...verdict.notes, ...sourceDiscrepancy(label), ...generatedCode(label)] };
}

/** An attempt that says it was completed has all of its runs. */
function isWhole(attempt: Attempt): boolean {
  return attempt.stop !== 'completed' || twoSided(attempt);
}

/** A usable dynamic observation: a program that holds the function ran. */
function observes(attempt: Attempt, bound: BoundFunction): boolean {
  return attempt.runs.some((run) => run.input !== 'control' && run.coverage?.[bound.id]);
}

function withoutDecision(outcome: Outcome, missing: string[]): Verdict {
  const rationale = `${outcome === 'undecided' ? 'Attacked but undecided' : 'Not measured'}. Missing: ${missing[0]}.`;
  return { outcome, missing, rationale, attempt: null, signature: null, checks: [], against: [], notes: [] };
}

function confirm(evidence: Evidence, bound: BoundFunction): Verdict | undefined {
  const candidates = evidence.attempts
    .flatMap((attempt) => violationsOf(attempt).map((violation) => ({ attempt, violation })))
    .filter(({ attempt, violation }) => confirmationGaps(evidence, attempt, violation, bound).length === 0);
  // A fault that the fix removes makes the better witness, and of those one that ends the program.
  const rank = ({ persists, finding }: Violation): number =>
    Number(persists) * 2 + Number(finding.oracle === 'ubsan');
  const [best] = candidates.sort((a, b) => rank(a.violation) - rank(b.violation));
  if (!best) return undefined;
  const { attempt, violation } = best;
  const attribution = attribute({ attempt, violation, bound, functions: evidence.functions });
  if (attribution.type !== 'attributed') return undefined;

  const site = siteOf(violation.finding);
  const where = site ? ` at ${site.file}:${site.line}` : '';
  const codes = ['vulnerable', 'fixed'].map((side) => runsOf(attempt, side)[0]?.exit_code).join(' against ');
  const notes = cweMismatch(evidence.label, violation.finding);
  const note = (type: Note['type'], text: string): void => void notes.push({ type, text });
  if (violation.persists) note('persists-after-fix', 'The fixed revision shows the same fault.');
  if (attribution.joint) note('joint-fix', "This function's edit is one part of the repair.");
  if (attempt.plan.injection)
    note('injected-failure', 'The failure was injected; that an attacker can cause it is not shown.');
  return {
    outcome: 'confirmed',
    missing: [],
    rationale: `${violation.finding.summary}${where}, in every one of ${runsOf(attempt, 'vulnerable').length} runs; exit codes ${codes}. It is ${bound.name}'s: ${attribution.reason}.`,
    attempt: attempt.number,
    signature: violation.signature,
    checks: sevenChecks(attempt, bound, evidence),
    against: [],
    notes: [...notes, ...statedProperty(attempt, violation.finding), ...equalBuilds(attempt)],
  };
}

/** What keeps this violation from confirming this function. */
function confirmationGaps(
  evidence: Evidence,
  attempt: Attempt,
  violation: Violation,
  bound: BoundFunction,
): string[] {
  const attribution = attribute({ attempt, violation, bound, functions: evidence.functions });
  if (attribution.type === 'cleared' || attribution.type === 'unrelated')
    return [`a violation that is this function's: ${attribution.reason}`];
  const { control, injection } = attempt.plan;
  const gaps = [...violation.defects];
  if (!reached(runsOf(attempt, 'vulnerable'), bound.id))
    gaps.push(
      'coverage that shows the function running: build it from its own file, with $CC and $CFLAGS in C',
    );
  if (control !== undefined && !reached(runsOf(attempt, 'vulnerable', 'control'), bound.id))
    gaps.push(
      'a control input that reaches the function: try a harmless input of the same kind as the attack',
    );
  if (injection !== undefined && !bound.changed_lines.fixed.includes(injection.fix_line))
    gaps.push("a line of this function's fix that addresses the injected failure");
  if (attribution.type === 'open') gaps.push(attribution.missing);
  return gaps;
}

/** Equation 2: all seven checks and the rationale. Anything less is undecided. */
function correctOrLeave(evidence: Evidence, bound: BoundFunction, measured: Attempt[]): Verdict {
  const { rationale } = evidence;
  const argued = measured.find(({ number }) => number === rationale?.attempt);
  const attempt = argued ?? closest(measured, bound, evidence);
  const checks = sevenChecks(attempt, bound, evidence);
  const signals = unresolvedSignals(evidence, bound);
  const turnedAway = attacksTurnedAway(evidence.attempts, bound).at(-1);
  const suspect = signals.length > 0 || turnedAway !== undefined;
  const against = suspect ? [] : againstTheLabel(evidence, attempt, bound);
  const inverted = invertedDifferential(attempt, bound);
  const missing = signals.length > 0 ? nearMisses(evidence, bound) : [];
  for (const { attempt: number, signature } of signals)
    missing.push(
      `an explanation of the fault in attempt ${number} (${signature}): an attempt that pins it on a function, or shows it to be the driver's`,
    );
  if (turnedAway && signals.length === 0)
    missing.push(
      `an oracle that sees what the fix prevents, such as an assertion: ${turnedAway}, which speaks for the label`,
    );
  for (const { number, name, detail, passed } of checks)
    if (!passed) missing.push(`check ${number}, ${name.toLowerCase()}: ${detail}`);
  if (!suspect && against.length === 0)
    missing.push(
      "evidence against the label: silence is no correction. Try a witness of the commit's fault that clears the function, or name in `old_guards` what stops the attack",
    );
  for (const guard of against.length === 0 ? oldGuardTrials(attempt, bound) : [])
    if ('defect' in guard) missing.push(`an old guard that holds: for line ${guard.line}, ${guard.defect}`);
  if (rationale && argued) missing.push(...rationaleDefects(rationale, attempt, bound));
  else if (rationale)
    missing.push(`a rationale about an attempt that ran the function: ${rationale.attempt} did not`);
  else if (missing.length === 0) missing.push('a rationale that cites source lines');

  const notes: Note[] = equalBuilds(attempt);
  if (inverted) notes.push({ type: 'inverted-differential', text: `Only the fixed side shows ${inverted}.` });
  const own = signals.find(({ inOwnLines }) => inOwnLines);
  const support = own ? `attempt ${own.attempt} has a fault in its own lines` : turnedAway;
  if (support) notes.push({ type: 'speaks-for-label', text: `This speaks for the label: ${support}.` });
  const [failing] = missing.length > 0 ? testsDiffer(evidence.attempts) : [];
  if (failing) notes.push(failing);
  if (failing && signals.length === 0)
    missing.unshift(
      "what the project's tests check: they fail before the fix and pass after it, though no oracle fired. If that is a security property, state it with `--property`",
    );
  const base = { attempt: attempt.number, checks, against, notes };
  return rationale && missing.length === 0
    ? { ...base, outcome: 'label_correction', missing, rationale: rationale.text, signature: null }
    : { ...withoutDecision('undecided', [...new Set(missing)]), ...base };
}

/** Why the latest fault that may be this function's does not confirm it. */
function nearMisses(evidence: Evidence, bound: BoundFunction): string[] {
  const gaps = evidence.attempts.flatMap((attempt) =>
    violationsOf(attempt)
      .filter((violation) => mayFollow({ attempt, violation, bound, functions: evidence.functions }))
      .map((violation) => confirmationGaps(evidence, attempt, violation, bound)),
  );
  return gaps.at(-1) ?? [];
}

function closest(attempts: Attempt[], bound: BoundFunction, evidence: Evidence): Attempt {
  const score = (attempt: Attempt): number =>
    sevenChecks(attempt, bound, evidence).filter(({ passed }: Check) => passed).length +
    Object.values(levelsOf(attempt, bound)).filter(Boolean).length;
  return attempts.reduce((best, attempt) => (score(attempt) >= score(best) ? attempt : best));
}
