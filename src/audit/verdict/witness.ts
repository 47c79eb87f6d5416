import { measuringOf } from '../../ecosystems/index.js';
import { type Attempt, type Finding, runsOf } from '../model/attempt.js';
import { type BoundFunction, SIDES } from '../model/binding.js';
import {
  distinctFindings,
  finished,
  HANG_MARGIN,
  hostileRuns,
  INTERFACE_MISMATCH,
  quietVariant,
  shows,
  signatureOf,
  siteOf,
  twoSided,
} from './observations.js';

/** A violation on the vulnerable side, and whatever keeps it from being a witness. */
export interface Violation {
  finding: Finding;
  signature: string;
  /** The fixed side shows it too. */
  persists: boolean;
  defects: string[];
}

export function violationsOf(attempt: Attempt): Violation[] {
  return distinctFindings(hostileRuns(attempt)).map((finding) => {
    const signature = signatureOf(finding);
    const persists = runsOf(attempt, 'fixed').some((run) => shows(run, signature));
    const violation = { finding, signature, persists };
    return { ...violation, defects: RULES.flatMap((rule) => rule(attempt, violation) ?? []) };
  });
}

/** Sound violations that the fix removes: what the commit is known to repair. */
export function witnessesOf(attempt: Attempt): Violation[] {
  return violationsOf(attempt).filter(({ persists, defects }) => !persists && defects.length === 0);
}

/** A defect that only the fixed side shows, every time, in this function. */
export function invertedDifferential(attempt: Attempt, bound: BoundFunction): string | undefined {
  if (!twoSided(attempt) || !runsOf(attempt, 'vulnerable').every(finished)) return undefined;
  const fixed = runsOf(attempt, 'fixed');
  return distinctFindings(fixed)
    .filter((finding) => siteOf(finding)?.function_id === bound.id)
    .map(signatureOf)
    .find(
      (signature) =>
        fixed.every((run) => shows(run, signature)) &&
        !runsOf(attempt, 'vulnerable').some((run) => shows(run, signature)),
    );
}

type Rule = (attempt: Attempt, violation: Omit<Violation, 'defects'>) => string | undefined;

const ranOnBothSides: Rule = (attempt) =>
  twoSided(attempt) ? undefined : 'runs of both sides: a one-sided run supports no claim';

const repeats: Rule = (attempt, { signature }) => {
  const runs = runsOf(attempt, 'vulnerable');
  const seen = runs.filter((run) => shows(run, signature)).length;
  return seen === runs.length ? undefined : `a steady fault: it showed in ${seen} of ${runs.length} runs`;
};

const outsideTheDriver: Rule = (_attempt, { finding }) => {
  const site = siteOf(finding);
  if (site?.driver) return `a fault in the project: this one is in the driver, at ${site.file}:${site.line}`;
  const stackless = ['hang', 'resource', 'assertion'].includes(finding.oracle);
  return site || stackless ? undefined : 'a fault in the project: no frame of this one is in the tree';
};

const fixedSideEnds: Rule = (attempt, { finding }) =>
  finding.oracle === 'hang' && runsOf(attempt, 'fixed').some(({ limit }) => limit === 'time')
    ? `a longer time limit or a shorter run: the fixed side did not end in ${attempt.plan.timeout_seconds} s either`
    : undefined;

/** Upstream's own test keeps the contract by upstream's word, if the fixed revision gets through it. */
const controlPasses: Rule = (attempt, { signature, persists }) => {
  if (attempt.plan.control === undefined) {
    const fixed = runsOf(attempt, 'fixed');
    const vouched = attempt.driver === 'upstream' && !persists && fixed.every(finished);
    return vouched ? undefined : 'a control input, to show that the driver keeps the calling contract';
  }
  const runs = runsOf(attempt, 'vulnerable', 'control');
  const passes = runs.every((run) => finished(run) && run.exit_code === 0 && !shows(run, signature));
  return runs.length > 0 && passes ? undefined : 'a control input that passes on the vulnerable side';
};

const publicIfOnBothSides: Rule = (attempt, { finding, persists }) =>
  !persists || (attempt.plan.route === 'full_project' && finding.public_entry)
    ? undefined
    : 'a stack through a public entry point of the full project, since the fault is on both sides';

/** The stack begins in a program or test of the project, and the controller added no code to it. */
function throughOwnProgram({ driver_files, plan }: Attempt, { frames }: Finding): boolean {
  const entry = frames.at(-1);
  const measuring = entry && measuringOf(entry.file);
  const programs = measuring?.crashes?.programs;
  if (!entry || !programs?.entryPoints.includes(entry.symbol) || entry.shipped === false) return false;
  const added = [...driver_files, ...frames.map(({ file }) => file).filter((file) => file.startsWith('/'))];
  return (
    !added.some((path) => path === entry.file || measuringOf(path) === measuring) &&
    ![plan.setup, plan.build, plan.run].some((command) => programs.definition.test(command ?? ''))
  );
}

/** A driver can crash any function by breaking its contract. Only a fix that stops the crash shows that it did not. */
const ownProgramIfOnBothSides: Rule = (attempt, { finding, persists }) =>
  !persists || throughOwnProgram(attempt, finding)
    ? undefined
    : "the same fault through the project's own program or tests: the fix does not remove it, so the driver may break the calling contract";

/** A fix that moves or renames code gives the fault that it leaves another signature. */
const notMerelyMoved: Rule = (attempt, { finding, persists }) => {
  if (persists || finding.frames.length === 0 || throughOwnProgram(attempt, finding)) return undefined;
  const moved = distinctFindings(runsOf(attempt, 'fixed')).find(
    (other) =>
      other.oracle === finding.oracle &&
      other.kind !== 'ABRT' &&
      (other.oracle !== 'ubsan' || other.kind === finding.kind) &&
      !runsOf(attempt, 'vulnerable').some((run) => shows(run, signatureOf(other))),
  );
  return (
    moved &&
    `an input that the fixed side gets through: it shows ${signatureOf(moved)}, so the fault may only have moved`
  );
};

/** Without the logging that the fix changed, each side has to do as it did with it. */
const notAboutLogging: Rule = (attempt, { finding, signature }) => {
  const flips = SIDES.some((side) =>
    runsOf(attempt, quietVariant(side))
      .filter((run) => Object.values(run.coverage ?? {}).some(({ calls }) => calls > 0))
      .some((run) => shows(run, signature) !== (side === 'vulnerable')),
  );
  return finding.oracle === 'assertion' && flips
    ? 'an assertion on a security property: this one only detects logging that the fix changed'
    : undefined;
};

const notAboutTheInterface: Rule = (_attempt, { finding }) =>
  finding.kind === INTERFACE_MISMATCH
    ? 'a driver that uses only names and parameters that both revisions have, or `output_matches` if that error is the violation'
    : undefined;

/** MSan knows what these write. To it, memory that any other library filled is still uninitialised. */
const KNOWN_TO_MSAN = /^lib(c|m|dl|rt|pthread|resolv|gcc_s)\.so/;

/** The libraries that can make MSan report a fault where there is none. */
export function unknownToMsan({ runs }: Attempt): string[] {
  const loaded = new Set(runs.flatMap(({ system_libraries = [] }) => system_libraries));
  return [...loaded].filter((name) => !KNOWN_TO_MSAN.test(name));
}

const msanSawEveryWrite: Rule = (attempt, { finding }) => {
  const [library] = finding.oracle === 'msan' ? unknownToMsan(attempt) : [];
  return library && `the same fault under valgrind: MSan does not see what ${library} writes`;
};

const clearOfTheTimeLimit: Rule = (attempt, { finding, persists }) => {
  if (finding.oracle !== 'hang' || persists) return undefined;
  const fastest = Math.min(...runsOf(attempt, 'fixed').map((run) => run.duration_ms));
  return fastest * HANG_MARGIN <= attempt.plan.timeout_seconds * 1000
    ? undefined
    : `a time limit of ${HANG_MARGIN} times what the fixed side needs, to tell a hang from a slow run`;
};

/** A test that gives up at a changed expectation skips its own clean-up. */
const leakIsNoEarlyExit: Rule = (attempt, { finding }) =>
  finding.kind !== 'leak' ||
  runsOf(attempt, 'vulnerable').every((run) => run.exit_code === runsOf(attempt, 'fixed')[0]?.exit_code)
    ? undefined
    : 'a driver that ends the same way on both sides: this leak may come from its early exit';

const injectionOccurred: Rule = (attempt, { persists }) => {
  if (attempt.plan.injection === undefined) return undefined;
  if (persists) return 'a fix that handles the injected failure';
  const sides = [...runsOf(attempt, 'vulnerable'), ...runsOf(attempt, 'fixed')];
  const control = runsOf(attempt, 'vulnerable', 'control');
  return sides.every((run) => run.injected) && control.length > 0 && !control.some((run) => run.injected)
    ? undefined
    : "the injector's marker on both sides, and a control without it";
};

const RULES = [
  ranOnBothSides,
  repeats,
  outsideTheDriver,
  fixedSideEnds,
  controlPasses,
  publicIfOnBothSides,
  ownProgramIfOnBothSides,
  notMerelyMoved,
  notAboutLogging,
  notAboutTheInterface,
  msanSawEveryWrite,
  clearOfTheTimeLimit,
  leakIsNoEarlyExit,
  injectionOccurred,
];
