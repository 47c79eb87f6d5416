import { type Attempt, runsOf } from '../model/attempt.js';
import { type BoundFunction, type BoundLabel, SIDES } from '../model/binding.js';
import { CHECK_NAMES, type Check, type Evidence } from '../model/verdict.js';
import { faultOutsideInertChange } from './against-the-label.js';
import { finished, twoSided } from './observations.js';
import { unseenFaults } from './oracle-relevance.js';
import { exactCoverage, unexercised } from './patch-execution.js';
import { witnessesOf } from './witness.js';

type Result = [passed: boolean, detail: string];

/** Table 1: what a dynamic negative needs. */
export function sevenChecks(attempt: Attempt, bound: BoundFunction, evidence: Evidence): Check[] {
  const results = [
    measuredExecution(attempt),
    functionExecution(attempt, bound),
    attackInput(evidence, attempt, bound),
    oracleRelevance(evidence, attempt, bound),
    searchScope(attempt),
    sourceCompleteness(evidence.label),
    patchExecution(attempt, bound),
  ];
  return CHECK_NAMES.map((name, index) => {
    const [passed, detail] = results[index] as Result;
    return { number: index + 1, name, passed, detail };
  });
}

function measuredExecution(attempt: Attempt): Result {
  if (!twoSided(attempt)) return [false, 'both sides did not run (try a `build` that works on both)'];
  if (attempt.runs.some((run) => finished(run) && !run.log_complete))
    return [false, 'a log was cut short (try a run that prints less)'];
  const codes = SIDES.map((side) => runsOf(attempt, side)[0]?.exit_code);
  return [true, `exit codes ${codes.join(' against ')}, with logs of both sides`];
}

function functionExecution(attempt: Attempt, bound: BoundFunction): Result {
  const calls = exactCoverage(attempt, bound.id, 'vulnerable')[0]?.calls;
  return calls === undefined
    ? [
        false,
        'the labelled version was not called in a run that came to its end (try a run that also gives it a harmless input)',
      ]
    : [true, `the labelled version was called ${calls === 1 ? 'once' : `${calls} times`}`];
}

function attackInput(evidence: Evidence, attempt: Attempt, bound: BoundFunction): Result {
  if (witnessesOf(attempt).length > 0) return [true, `the commit's witness: ${attempt.plan.input}`];
  // Layout and logging hold no mechanism to aim at, so the commit's own witness is the attack.
  const elsewhere = faultOutsideInertChange(evidence, bound)?.attempt;
  if (elsewhere)
    return [true, `the commit's witness, in attempt ${elsewhere.number}: ${elsewhere.plan.input}`];
  if (attempt.driver === 'upstream')
    return [
      false,
      "no test or input of the commit shows the commit's fault (try a reproducer, or a plan aimed at the changed lines)",
    ];
  return attempt.plan.functions.includes(bound.id)
    ? [true, attempt.plan.input]
    : [false, 'the attempt was aimed at another function (name this one in `functions`)'];
}

function oracleRelevance(evidence: Evidence, attempt: Attempt, bound: BoundFunction): Result {
  const { type, rationale } = attempt.plan.oracle;
  const gaps = unseenFaults(evidence, attempt, bound).map(({ name, seenBy: [oracle] }) => {
    const fit = oracle === 'assertion' ? 'an assertion that is seen to fire' : oracle;
    return `nothing that ran its lines could see ${name}, as ${fit} can`;
  });
  return gaps.length > 0
    ? [false, `${gaps.join('; ')} (try the same run under that oracle)`]
    : [true, `${type}: ${rationale}`];
}

function searchScope({ plan, stop }: Attempt): Result {
  return [stop === 'completed', `through ${plan.entry_point}: ${plan.scope} Stopped: ${stop}.`];
}

function sourceCompleteness({ body_match }: BoundLabel): Result {
  const dataset = body_match === null ? '' : `; the dataset's body is ${body_match}`;
  // What ran is upstream's function. A body that is something else was not what the attack tested.
  return [body_match !== 'different', `the complete function of the parent commit was run${dataset}`];
}

function patchExecution(attempt: Attempt, bound: BoundFunction): Result {
  const gaps = unexercised(attempt, bound);
  return gaps.length > 0 ? [false, gaps.join('; ')] : [true, 'every disputed line ran in both versions'];
}
