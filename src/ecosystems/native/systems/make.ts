import { posix } from 'node:path';
import { quote } from 'shlex';
import type { BuildRecipe, FixedProject } from '../../measuring.js';
import { programRuns } from '../built-programs.js';
import { holds, isNative, JOBS, makeIn, type System } from './system.js';

const NAMES = ['GNUmakefile', 'makefile', 'Makefile'];
const FIRST_RULE = /^\w[\w-]* *:(?!=).*/m;
const RUNS_TESTS = /^(all *:.*\b(check|tests?)(\s|$)|(check|tests?) *:)/;

export const make: System = {
  name: 'make',
  startsAt: (path) => NAMES.includes(posix.basename(path)),
  recipe(project, folder) {
    // Where the first target runs the tests, a failing test must not pass for a broken build.
    const testsFirst = RUNS_TESTS.test(FIRST_RULE.exec(makefileIn(project, folder))?.[0] ?? '');
    const build = testsFirst ? `${makeIn(folder)} -k || true` : makeTargets(folder);
    return { build, programs: build, library: staticLibrary(project, folder), ...makeRuns(project, folder) };
  },
};

/** Builds only the commit's tests, where a folder of tests has a Makefile with a target for each. */
export const makeOwnTests: System = {
  name: 'make of tests',
  startsAt: make.startsAt,
  recipe(project, folder) {
    const own = project.tests
      .filter((path) => isNative(path) && holds(folder, path))
      .map((path) => ({ dir: posix.dirname(path), name: posix.parse(path).name }))
      .filter(({ dir, name }) => dir !== folder && declares(makefileIn(project, dir), name));
    // Only the suite knows which program takes which input.
    if (own.length === 0 || project.inputs.length > 0) return undefined;
    const tests = own.map(({ dir, name }) => `${makeIn(dir)} ${JOBS} ${quote(name)}`).join(' && ');
    const programs = makeTargets(folder);
    return {
      // A test's rule may count on a library that is built already.
      build: `{ ${tests}; } || { { ${programs}; } && ${tests}; }`,
      programs,
      library: staticLibrary(project, folder),
      runs: own.map(({ dir, name }) => `cd ${quote(dir)} && ./${quote(name)}`),
    };
  },
};

export function makeRuns(project: FixedProject, folder: string = '.'): Pick<BuildRecipe, 'runs' | 'guesses'> {
  const target = ['check', 'test', 'tests'].find((name) => declares(makefileIn(project, folder), name));
  const programs = programRuns(project.inputs);
  return target ? { runs: [`${makeIn(folder)} -k ${target}`], guesses: programs } : { runs: programs };
}

/** The first static library of the Makefile that is nearest to the audited file. */
function staticLibrary(project: FixedProject, top: string): string | undefined {
  const [audited = ''] = project.audited;
  for (let folder = posix.dirname(audited); holds(top, `${folder}/`); folder = posix.dirname(folder)) {
    const library = targetsOf(makefileIn(project, folder)).find((target) => /^[\w.+-]+\.a$/.test(target));
    if (library) return `${makeIn(folder)} ${JOBS} ${library}`;
    if (folder === '.') break;
  }
  return undefined;
}

/** A hand-written Makefile may leave out an order that only a parallel build needs. */
function makeTargets(folder: string): string {
  return `${makeIn(folder)} -k ${JOBS} || ${makeIn(folder)} -k`;
}

function makefileIn({ paths, read }: FixedProject, folder: string): string {
  const path = NAMES.map((name) => posix.join(folder, name)).find((one) => paths.includes(one));
  return path ? read(path) : '';
}

function declares(makefile: string, target: string): boolean {
  return targetsOf(makefile).includes(target);
}

function targetsOf(makefile: string): string[] {
  const rules = makefile.match(/^[^\s:=#][^:=\n]*(?=:(?!=))/gm) ?? [];
  return rules.flatMap((targets) => targets.split(/\s+/));
}
