import { posix } from 'node:path';
import { languageOf, pathRole } from '../../code/index.js';
import { shellQuote } from '../lab/instrumentation.js';
import { LIST_PROGRAMS } from '../lab/program-calls.js';
import type { Binding } from '../model/binding.js';
import type { Recipe } from '../source/requests.js';

/** One way to build the project, and the commands that replay the fixed revision's tests and inputs on it. */
export interface Candidate {
  setup?: string;
  build?: string;
  runs: string[];
  /** Tried only while the commit has no witness. */
  guesses?: string[];
}

/** The fixed revision's tree. */
export interface Project {
  binding: Binding;
  paths: string[];
  read(path: string): string;
}

const MAX_INPUTS = 8;
const JOBS = '-j"$(nproc)"';
const NOT_AN_INPUT =
  /(^|\/)(\.[^/]*|[A-Z][A-Z_]+|Change[Ll]og|(GNU)?[Mm]akefile[^/]*|CMakeLists\.txt)$|\.(md|rst|out|expected|golden|am|mk|cmake|sh|ya?ml)$/;
const isNative = (path: string): boolean => /\.(c|cc|cpp|cxx)$/.test(path);
const stemOf = (path: string): string => posix.parse(path).name;
const HAS_MAIN = /\bmain\s*\([^;{]*\)\s*\{/;

/** In the order in which to try them. What the user gave replaces what would be detected. */
export function detectRecipes(project: Project, given: Recipe): Candidate[] {
  const inputs = inputsOf(project.binding);
  const runs = given.run?.includes('{input}')
    ? inputs.map((input) => (given.run ?? '').replaceAll('{input}', () => shellQuote(input)))
    : given.run === undefined
      ? undefined
      : [given.run];
  const native = project.binding.labels.some(
    ({ file = '', barrier }) => !barrier && ['c', 'cpp'].includes(languageOf(file) ?? ''),
  );
  if (given.build !== undefined || !native) {
    const detected = native ? makeRuns(project) : { runs: scriptTests(project) };
    return [{ setup: given.setup, build: given.build, ...(runs ? { runs } : detected) }];
  }
  // Of several build systems, one that the commit left alone may not know its new test.
  const touches = (name: RegExp): boolean => project.binding.files.some(({ path }) => name.test(path));
  const generators = [cmake(project), autotools(project)];
  if (touches(/\.am$/) && !touches(/CMakeLists\.txt$/)) generators.reverse();
  const systems = [...generators, make(project), ...(runs ? [] : bareSources(project))].flatMap(
    (one) => one ?? [],
  );
  // With nothing to build by, the run command may compile for itself.
  if (runs)
    return [...systems, {}].map((system: Omit<Candidate, 'runs'>) => ({
      build: system.build,
      setup: given.setup ?? system.setup,
      runs,
    }));
  return systems.map((system) => ({ ...system, setup: given.setup ?? system.setup }));
}

function changedTests({ files }: Binding): string[] {
  return files.filter(({ role, status }) => role === 'test' && status !== 'deleted').map(({ path }) => path);
}

export function inputsOf(binding: Binding): string[] {
  return changedTests(binding)
    .filter((path) => languageOf(path) === undefined && !NOT_AN_INPUT.test(path))
    .slice(0, MAX_INPUTS);
}

/** Every program that the build made, on each input that the commit brings. */
function programRuns(inputs: string[]): string[] {
  const programs = `${LIST_PROGRAMS} | head -n 8`;
  const onEach = (args: string): string =>
    `status=0; for program in $(${programs}); do "$program" ${args} || status=$?; done; exit $status`;
  return inputs.length > 0
    ? inputs.map((input) => onEach(`${shellQuote(input)} <${shellQuote(input)}`))
    : [onEach('')];
}

function cmake({ paths, binding }: Project): Candidate | undefined {
  if (!paths.includes('CMakeLists.txt')) return undefined;
  // Building and running only the tests that the commit touched is what keeps a large suite quick.
  const own =
    changedTests(binding)
      .filter(isNative)
      .map(stemOf)
      .map((stem) => stem.replace(/\W/g, '.'))
      .join('|') || '^$';
  const targets = `cmake --build .build --target help | awk '$1 == "..." { print $2 }' | grep -E '${own}' | grep -vE '\\.[ios]$'`;
  return {
    setup:
      "cmake -S . -B .build -G 'Unix Makefiles' -Wno-dev -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DBUILD_TESTING=ON -DBUILD_TEST=ON -DBUILD_TESTS=ON -DENABLE_TESTS=ON",
    build: `targets=$(${targets}); cmake --build .build ${JOBS} --target \${targets:-all}`,
    runs: [
      `cd .build && if ctest -N -R '${own}' | grep -q 'Test *#'; then ctest --output-on-failure -R '${own}'; else ctest --output-on-failure; fi`,
    ],
    guesses: programRuns(inputsOf(binding)),
  };
}

function autotools(project: Project): Candidate | undefined {
  const { paths, binding } = project;
  if (!['configure', 'configure.ac', 'configure.in'].some((name) => paths.includes(name))) return undefined;
  const own = changedTests(binding)
    .filter(isNative)
    .flatMap((path) => automakeProgram(project, path) ?? []);
  const check = ({ folder, program }: AutomakeProgram, tests: string): string =>
    `make -C ${shellQuote(folder)} check SUBDIRS= check_PROGRAMS=${shellQuote(program)} TESTS=${tests && shellQuote(tests)}`;
  return {
    setup: '{ [ -f configure ] || autoreconf -fi; } && sh ./configure --disable-shared',
    build: [`make ${JOBS}`, ...own.map((one) => check(one, ''))].join(' && '),
    runs: own.length > 0 ? own.map((one) => check(one, one.program)) : ['make check'],
    guesses: programRuns(inputsOf(binding)),
  };
}

interface AutomakeProgram {
  folder: string;
  program: string;
}

/** The test program that the nearest Makefile.am makes of this source alone, if it lists one. */
function automakeProgram({ paths, read, binding }: Project, source: string): AutomakeProgram | undefined {
  const [makefile] = paths
    .filter(
      (path) =>
        posix.basename(path) === 'Makefile.am' && source.startsWith(path.slice(0, -'Makefile.am'.length)),
    )
    .sort((a, b) => b.length - a.length);
  if (!makefile) return undefined;
  const folder = posix.dirname(makefile);
  const program = posix.relative(folder, source).replace(/\.\w+$/, '');
  // The list may stand in a fragment that the Makefile.am includes.
  const fragments = binding.files.filter(({ path, status }) => path.endsWith('.am') && status !== 'deleted');
  const words = [makefile, ...fragments.map(({ path }) => path)].flatMap((path) => read(path).split(/\s+/));
  return words.includes(program) ? { folder, program } : undefined;
}

function makefileOf({ paths }: Project): string | undefined {
  return ['GNUmakefile', 'makefile', 'Makefile'].find((name) => paths.includes(name));
}

function makeTests(project: Project): string[] {
  const makefile = makefileOf(project);
  const text = makefile ? project.read(makefile) : '';
  return ['check', 'test', 'tests']
    .filter((target) => new RegExp(`^([\\w-]+ +)*${target}( +[\\w-]+)* *:(?!=)`, 'm').test(text))
    .slice(0, 1)
    .map((target) => `make -k ${target}`);
}

function makeRuns(project: Project): Pick<Candidate, 'runs' | 'guesses'> {
  const [tests, programs] = [makeTests(project), programRuns(inputsOf(project.binding))];
  return tests.length > 0 ? { runs: tests, guesses: programs } : { runs: programs };
}

function make(project: Project): Candidate | undefined {
  const makefile = makefileOf(project);
  if (!makefile) return undefined;
  // Where the first target runs the tests, a failing test must not pass for a broken build.
  const testsFirst = /^(all *:.*\b(check|tests?)(\s|$)|(check|tests?) *:)/.test(
    /^\w[\w-]* *:(?!=).*/m.exec(project.read(makefile))?.[0] ?? '',
  );
  return {
    build: testsFirst ? 'make -k || true' : 'make',
    ...makeRuns(project),
  };
}

/** With no build system that knows it, each test program of the commit is compiled with the project's sources. */
function bareSources({ paths, read, binding }: Project): Candidate[] {
  const tests = changedTests(binding);
  const library = paths.filter(
    (path) =>
      isNative(path) && pathRole(path) === 'source' && !tests.includes(path) && !HAS_MAIN.test(read(path)),
  );
  const programs = paths.filter((path) => isNative(path) && HAS_MAIN.test(read(path)));
  const touched = programs.filter((path) => tests.includes(path));
  const folders = new Set(
    paths.filter((path) => /\.h(pp|h)?$/.test(path)).map((path) => `-I${posix.dirname(path)}`),
  );
  if (library.length > 50 || folders.size > 20) return [];
  return (touched.length > 0 ? touched : programs).slice(0, 3).map((program) => {
    const sources = [
      program,
      ...library.filter((path) => !read(program).includes(`${posix.basename(path)}"`)),
    ];
    const compiler = sources.every((path) => path.endsWith('.c')) ? '$CC $CFLAGS' : '$CXX $CXXFLAGS';
    const inputs = inputsOf(binding).map(shellQuote);
    return {
      build: `${compiler} ${[...folders, ...sources].map(shellQuote).join(' ')} $LDFLAGS -lm -lpthread -o .test-program`,
      runs:
        inputs.length > 0 ? inputs.map((input) => `./.test-program ${input} <${input}`) : ['./.test-program'],
    };
  });
}

function scriptTests({ binding, read }: Project): string[] {
  return changedTests(binding).flatMap((path) => {
    const file = shellQuote(path);
    if (languageOf(path) === 'javascript') return `node ${file}`;
    if (languageOf(path) !== 'python' || /(__init__|conftest)\.py$/.test(path)) return [];
    if (!/^\s*def test/m.test(read(path)) || read(path).includes('__main__')) return `python3 ${file}`;
    return /\bunittest\b/.test(read(path))
      ? `python3 -m unittest ${file}`
      : `python3 -m pytest -q -p no:cacheprovider ${file}`;
  });
}
