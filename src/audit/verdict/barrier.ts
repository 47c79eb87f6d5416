import type { Attempt, Variant } from '../model/attempt.js';

/** What stood in the way of every attempt, told by the one that got furthest. */
export function barrierOf(attempts: Attempt[]): string {
  const best = mostPromising(attempts);
  if (!best) return 'an experiment: none was run';
  if (best.stop === 'source-altered') return 'a build that leaves the audited source as it is';
  const broken = brokenSide(best);
  if (broken) {
    const { name, build_exit_code, build_log, build_failure } = broken;
    const exited = `a build: that of the ${name} side exited with ${build_exit_code}`;
    return build_failure
      ? `${exited}: ${build_failure.error} (${build_log}:${build_failure.line})`
      : `${exited} (${build_log})`;
  }
  const [silent] = best.unobserved ?? [];
  if (silent) return `an observation of the ${silent.variant} side: ${silent.reason} (${silent.log})`;
  const [run] = best.runs;
  const ended = run ? `; the command exited with ${run.exit_code} (${run.log})` : '';
  return `a run of a program that holds the function${ended}`;
}

function brokenSide({ stop, variants }: Attempt): Variant | undefined {
  return stop === 'build-failed' ? variants.findLast(({ built }) => !built) : undefined;
}

/** The failed build that got furthest, unless none failed or a later attempt ran a program that it had built. */
function mostPromising(attempts: Attempt[]): Attempt | undefined {
  const failed = attempts.flatMap((attempt) => {
    const { name, build_failure } = brokenSide(attempt) ?? {};
    return build_failure ? { attempt, sidesBuilt: Number(name !== 'vulnerable'), ...build_failure } : [];
  });
  const [furthest] = failed.sort(
    (a, b) => b.sidesBuilt - a.sidesBuilt || b.objects - a.objects || b.line - a.line,
  );
  if (!furthest) return attempts.at(-1);
  const ranProgram = ({ number, runs }: Attempt): boolean =>
    number > furthest.attempt.number && runs.some(({ binaries }) => Object.keys(binaries).length > 0);
  return attempts.findLast(ranProgram) ?? furthest.attempt;
}
