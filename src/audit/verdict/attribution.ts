import { type Attempt, type Run, runsOf } from '../model/attempt.js';
import {
  type BoundFunction,
  type Change,
  DECLARATIONS,
  isChanged,
  isInert,
  lineOf,
  onlyPrints,
  type Side,
} from '../model/binding.js';
import { onlyPassesArguments } from './interfaces.js';
import {
  coverageOf,
  distinctFindings,
  finished,
  hybridOf,
  INTERFACE_MISMATCH,
  mayBeFrameOf,
  neverReached,
  RUNAWAY,
  reached,
  shows,
  signatureOf,
  siteOf,
} from './observations.js';
import { isSupplied, passesControl } from './rewritten.js';
import { ownLoopRunsAway } from './runaway-loops.js';
import type { Violation } from './witness.js';

export type Attribution =
  | { type: 'attributed'; reason: string; joint: boolean }
  | { type: 'cleared'; reason: string }
  /** The violation says nothing of the function, for it or against it. */
  | { type: 'unrelated'; reason: string }
  | { type: 'open'; missing: string };

interface Question {
  attempt: Attempt;
  violation: Violation;
  bound: BoundFunction;
  functions: BoundFunction[];
}

/** Attribution: does the violation follow this function? */
export function attribute(question: Question): Attribution {
  const { attempt, violation, bound } = question;
  if (neverReached(attempt, bound.id)) return attributeUncounted(question);
  if (violation.persists) return attributeByFrame(question);
  return attributeByExperiment(question) ?? clearByExperiment(question) ?? open(question);
}

/** The violation is the function's, or nothing has shown yet that it is not. */
export function mayFollow(question: Question): boolean {
  return ['attributed', 'open'].includes(attribute(question).type);
}

function attributed(reason: string, joint: boolean = false): Attribution {
  return { type: 'attributed', reason, joint };
}

/** No counter saw a call. The program may still have run a copy of the function, such as a generated one. */
function attributeUncounted(question: Question): Attribution {
  const { attempt, violation, bound, functions } = question;
  const runs = runsOf(attempt, 'vulnerable');
  const anotherRepairRan = functions.some(({ id, changes }) => !changes.every(isInert) && reached(runs, id));
  const explained =
    violation.persists ||
    bound.changes.every(isInert) ||
    (anotherRepairRan && coverageOf(runs, bound.id) !== undefined) ||
    pinnedOnAnother(question);
  return explained && !violation.finding.frames.some((frame) => mayBeFrameOf(frame, bound))
    ? { type: 'unrelated', reason: 'the input never calls it' }
    : {
        type: 'open',
        missing: 'a build that compiles the function from its own file: the fault may be in a copy of it',
      };
}

function pinnedOnAnother(question: Question): boolean {
  return question.functions.some(
    (other) => other.id !== question.bound.id && attributeByExperiment({ ...question, bound: other }),
  );
}

/** With no side free of the fault there is nothing to vary, so only the faulting frame speaks. */
function attributeByFrame(question: Question): Attribution {
  return isSite(question) && question.violation.finding.kind !== 'leak'
    ? attributed('the fault is in its own lines, on both sides')
    : {
        type: 'open',
        missing:
          'a fault in its own lines: this one is on both sides, and not there; try an input that the fixed side gets through',
      };
}

function attributeByExperiment(question: Question): Attribution | undefined {
  const { attempt, violation, bound } = question;
  if (!reached(runsOf(attempt, 'vulnerable'), bound.id)) return undefined;
  if (bound.fixed === null) return attributeRemoved(question);
  // Layout and logging can move a fault about, and cannot cause one.
  if (!isChanged(bound) || bound.changes.every(isInert) || detectsOnlyAMessage(question)) return undefined;
  if (untestedRepair(question)) return undefined;
  const fix = hybridOf(attempt, bound.id, 'fix');
  const revert = hybridOf(attempt, bound.id, 'revert');
  const removes = fix?.runs.every((run) => !shows(run, violation.signature) && !brokeOff(run)) ?? false;
  const restores =
    revert?.runs.every((run) => shows(run, violation.signature)) && !suppliedHybridFailsControl(question);

  if (restores && revert?.alone) {
    if (removes && fix?.alone) {
      return attributed('its fix alone removes the violation, and reverting it alone brings it back');
    }
    const needsNoOtherFunction = removes && fix?.togetherWith.every((unit) => unit === DECLARATIONS);
    const ownLoop = violation.signature === RUNAWAY && ownLoopRunsAway(attempt, bound);
    if (!needsNoOtherFunction && !ownLoop && detectsAnyFailure(question)) return undefined;
    if (!isSite(question) && !needsNoOtherFunction && (!fix || mayBePlumbing(question))) return undefined;
    const where = ownLoop ? 'the loop that runs away is its own, and ' : '';
    return attributed(
      `${where}${reversal(question)} brings the violation back; the repair needs other edits too`,
      true,
    );
  }
  if (!isSite(question)) return undefined;
  if (removes && fix?.alone && revert) {
    return attributed('the fault is in its own lines, and its fix alone removes it');
  }
  const ownRepair = bound.changes.some((change) =>
    ['guard', 'bound', 'constant', 'statement'].includes(change.kind),
  );
  if (removes && restores && ownRepair) {
    const partners = (revert?.togetherWith ?? []).join(', ');
    return attributed(
      `the fault is in its own lines and follows its fix, which compiles only with ${partners}`,
      true,
    );
  }
  return undefined;
}

function usesSuppliedHybrid({ attempt, bound }: Question): boolean {
  return hybridOf(attempt, bound.id, 'revert')?.runs.some(({ variant }) => isSupplied(variant)) ?? false;
}

function suppliedHybridFailsControl(question: Question): boolean {
  const { attempt, bound } = question;
  const variant = hybridOf(attempt, bound.id, 'revert')?.runs[0]?.variant ?? '';
  return usesSuppliedHybrid(question) && !passesControl(attempt, variant, bound);
}

function reversal(question: Question): string {
  if (usesSuppliedHybrid(question)) return "undoing the part of its fix that the plan's hybrid leaves out";
  return question.bound.new_parameters ? 'its old body under the new signature' : 'reverting it alone';
}

/**
 * With the project's tests as the oracle, only the user says what they check. They may pin an unrelated
 * edit, if they do not need another function's edit that looks more like a repair.
 */
function untestedRepair({ attempt, violation, bound, functions }: Question): BoundFunction | undefined {
  if (attempt.driver !== 'upstream' || violation.finding.oracle !== 'assertion') return undefined;
  const needed = ({ id }: BoundFunction): boolean =>
    hybridOf(attempt, id, 'revert')?.runs.some((run) => shows(run, violation.signature)) ?? false;
  return functions.find((other) => likenessToRepair(other) > likenessToRepair(bound) && !needed(other));
}

/** A check counts most, then other logic, and a constant, such as a text that a test expects, least. */
function likenessToRepair({ changes }: BoundFunction): number {
  const kinds = changes.filter((change) => !onlyPrints(change)).map(({ kind }) => kind);
  if (kinds.includes('guard') || kinds.includes('bound')) return 2;
  return Number(kinds.includes('statement') || kinds.includes('type'));
}

/** There is no fixed version to swap in. It may only have moved, so no other function may hold a repair. */
function attributeRemoved(question: Question): Attribution | undefined {
  const { attempt, functions } = question;
  const repairedElsewhere = functions.some(({ changes }) =>
    changes.some(({ kind }) => ['guard', 'bound', 'constant'].includes(kind)),
  );
  const callerRepaired = functions.some(
    (other) => onStack({ ...question, bound: other }) && doesMoreThanSwapCallees(other),
  );
  return isSite(question) && !repairedElsewhere && !callerRepaired && runsOf(attempt, 'fixed').every(finished)
    ? attributed('the fault is in its own lines, and the fix removes the function')
    : undefined;
}

/** A caller that now passes other arguments may have been the one at fault. */
function doesMoreThanSwapCallees(caller: BoundFunction): boolean {
  const withoutCallees = (change: Change, side: Side): string =>
    change[`${side}_lines`]
      .map((line) => lineOf(caller[side], line))
      .join('')
      .replace(/\w+(?=\s*\()|\s/g, '');
  return caller.changes
    .filter((change) => !isInert(change) && change.fixed_lines.length > 0)
    .some((change) => withoutCallees(change, 'vulnerable') !== withoutCallees(change, 'fixed'));
}

function clearByExperiment(question: Question): Attribution | undefined {
  const { attempt, violation, bound } = question;
  const site = siteOf(violation.finding);
  if (site && mayBeFrameOf(site, bound) && !pinnedOnAnother(question)) return undefined;
  const fix = hybridOf(attempt, bound.id, 'fix');
  const revert = hybridOf(attempt, bound.id, 'revert');
  const fixed = runsOf(attempt, 'fixed');
  // A plan's hybrid may have kept the repair, so the violation's absence there shows nothing.
  if (!fix || !revert || fixed.length === 0 || usesSuppliedHybrid(question)) return undefined;
  const background = new Set(distinctFindings(fixed).map(signatureOf));
  const stays = fix.runs.every((run) => shows(run, violation.signature));
  // A test that fails without this function's change, even with no oracle firing, says that the change matters.
  const likeFixed = revert.runs.every(
    (run) =>
      finished(run) &&
      run.exit_code === fixed[0]?.exit_code &&
      run.findings.every((finding) => background.has(signatureOf(finding))),
  );
  const reason = 'the violation stays when it alone is fixed, and does not return when it alone is reverted';
  return stays && likeFixed ? { type: 'cleared', reason } : undefined;
}

function open(question: Question): Attribution {
  const caller = onStack(question) && !isSite(question) ? '; being on the stack is no fault' : '';
  const [why, next] = whyOpen(question);
  return { type: 'open', missing: `an experiment that separates it: ${why}${caller}. Try ${next}` };
}

const OWN_INPUT = "an input that only this function's fix stops";
const OWN_HYBRID = '`hybrids` in the plan, with a version that undoes its repair and still compiles';

/** Why the experiments neither confirm nor clear the function, and the experiment that would. */
function whyOpen(question: Question): [why: string, next: string] {
  const { attempt, violation, bound, functions } = question;
  const fix = hybridOf(attempt, bound.id, 'fix');
  const revert = hybridOf(attempt, bound.id, 'revert');
  const ownProgram = "an input that makes it fail through the project's own program, on both sides";
  if (!isChanged(bound)) return ['the fix does not change it', ownProgram];
  if (bound.fixed === null)
    return [
      'the fix removes it, and may repair the fault elsewhere',
      'an audit of the function that takes its place',
    ];
  if (!fix || !revert) {
    const next = revert ? "a `build` that works with any mix of the two sides' files" : OWN_HYBRID;
    return [
      `one of its hybrids could not be built and run (see the logs of attempt ${attempt.number})`,
      next,
    ];
  }
  if (detectsOnlyAMessage(question)) {
    const why = 'it changes only layout or messages, and an assertion that detects those shows no violation';
    return [why, 'an oracle that ignores what it prints'];
  }
  const untested = untestedRepair(question);
  if (untested) {
    const why = `the tests do not need the edit to ${untested.name}, so they may check something other than the property`;
    return [why, 'a plan whose driver checks the property itself'];
  }
  if (suppliedHybridFailsControl(question))
    return ["the plan's hybrid does not pass the control", 'a hybrid that keeps more of the fixed version'];
  if (redundant(question))
    return ['its fix removes the violation, and so does the rest of the commit without it', OWN_INPUT];
  if (onlyPassesArguments(bound, functions)) return ['it only passes on new arguments', ownProgram];
  if (violation.signature === RUNAWAY) {
    const control =
      attempt.plan.control === undefined ? 'a `control`, which shows whose loop it is, or ' : '';
    return ['a limit does not say which loop ran away', `${control}an assertion with \`output_matches\``];
  }
  if (detectsAnyFailure(question))
    return ['an exit code does not say which check failed', 'the security test alone, or `output_matches`'];
  const partners = [...new Set([...fix.togetherWith, ...revert.togetherWith])].join(', ');
  if (partners) return [`it compiles only together with ${partners}`, revert.alone ? OWN_INPUT : OWN_HYBRID];
  return ['its hybrids neither clear it nor pin the violation on it', OWN_INPUT];
}

function detectsOnlyAMessage({ violation, bound }: Question): boolean {
  return violation.finding.oracle === 'assertion' && bound.changes.every(onlyPrints);
}

/**
 * Two failing tests give one exit code, and two endless loops meet one limit. So a hybrid that fails for
 * a reason of its own would make an unrelated change pass for a part of the repair.
 */
function detectsAnyFailure({ attempt, violation }: Question): boolean {
  if (violation.signature === RUNAWAY) return true;
  const { oracle } = attempt.plan;
  return (
    violation.finding.oracle === 'assertion' &&
    oracle.type === 'assertion' &&
    oracle.violated_when.output_matches === undefined
  );
}

/** The run may have ended before the point at which the violation shows. */
function brokeOff({ limit, findings }: Run): boolean {
  return limit !== null || findings.some(({ kind }) => kind === INTERFACE_MISMATCH);
}

function redundant({ attempt, violation, bound }: Question): boolean {
  return (['fix', 'revert'] as const).every((direction) =>
    hybridOf(attempt, bound.id, direction)?.runs.every((run) => !shows(run, violation.signature)),
  );
}

function isSite({ violation, bound }: Question): boolean {
  return siteOf(violation.finding)?.function_id === bound.id;
}

function onStack({ violation, bound }: Question): boolean {
  return violation.finding.frames.some((frame) => frame.function_id === bound.id);
}

/** A caller may only hand on what its callee's repair needs, and new statements may only fill in a new field. */
function mayBePlumbing(question: Question): boolean {
  const siteId = siteOf(question.violation.finding)?.function_id;
  const site = question.functions.find(({ id }) => id === siteId);
  const onlyAdds = question.bound.changes.every(
    ({ kind, vulnerable_lines }) => kind !== 'guard' && vulnerable_lines.length === 0,
  );
  const callsRepairedSite = onStack(question) && site !== undefined && !site.changes.every(isInert);
  return onlyAdds || callsRepairedSite || onlyPassesArguments(question.bound, question.functions);
}
