import { posix } from 'node:path';
import { quote } from 'shlex';
import { pathRole } from '../../code/index.js';
import type { BuildRecipe, FixedProject } from '../measuring.js';

/** Lists the instrumented programs of the tree, from its root. */
export const LIST_PROGRAMS = `find . -type f -perm -u+x ! -name '*.so*' ! -path '*/CMakeFiles/*' -exec grep -lF __llvm_covmap {} + | sort`;

const JOBS = '-j"$(nproc)"';
const isNative = (path: string): boolean => /\.(c|cc|cpp|cxx)$/.test(path);
const HAS_MAIN = /\bmain\s*\([^;{]*\)\s*\{/;

export function buildSystems(project: FixedProject): BuildRecipe[] {
  // Of several build systems, one that the commit left alone may not know its new test.
  const touches = (name: RegExp): boolean => project.changed.some((path) => name.test(path));
  const generators = [cmake(project), autotools(project)];
  if (touches(/\.am$/) && !touches(/CMakeLists\.txt$/)) generators.reverse();
  return [...generators, make(project)].filter((system) => system !== undefined);
}

/** Every program that the build made, on each input that the commit brings. */
function programRuns(inputs: string[]): string[] {
  const programs = `${LIST_PROGRAMS} | head -n 8`;
  const onEach = (args: string): string =>
    `status=0; for program in $(${programs}); do "$program" ${args} || status=$?; done; exit $status`;
  return inputs.length > 0 ? inputs.map((input) => onEach(`${quote(input)} <${quote(input)}`)) : [onEach('')];
}

function cmake({ paths, tests, inputs }: FixedProject): BuildRecipe | undefined {
  if (!paths.includes('CMakeLists.txt')) return undefined;
  // Building and running only the tests that the commit touched is what keeps a large suite quick.
  const stems = tests.filter(isNative).map((path) => posix.parse(path).name.replace(/\W/g, '.'));
  const own = stems.join('|') || '^$';
  const targets = `cmake --build .build --target help | awk '$1 == "..." { print $2 }' | grep -E '${own}' | grep -vE '\\.[ios]$'`;
  return {
    setup:
      "cmake -S . -B .build -G 'Unix Makefiles' -Wno-dev -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DBUILD_TESTING=ON -DBUILD_TEST=ON -DBUILD_TESTS=ON -DENABLE_TESTS=ON",
    build: `targets=$(${targets}); cmake --build .build ${JOBS} --target \${targets:-all}`,
    runs: [
      `cd .build && if ctest -N -R '${own}' | grep -q 'Test *#'; then ctest --output-on-failure -R '${own}'; else ctest --output-on-failure; fi`,
    ],
    guesses: programRuns(inputs),
  };
}

function autotools(project: FixedProject): BuildRecipe | undefined {
  const { paths, tests, inputs } = project;
  if (!['configure', 'configure.ac', 'configure.in'].some((name) => paths.includes(name))) return undefined;
  const own = tests.filter(isNative).flatMap((path) => automakeProgram(project, path) ?? []);
  const check = ({ folder, program }: AutomakeProgram, toRun: string): string =>
    `make -C ${quote(folder)} check SUBDIRS= check_PROGRAMS=${quote(program)} TESTS=${toRun && quote(toRun)}`;
  return {
    setup: '{ [ -f configure ] || autoreconf -fi; } && sh ./configure --disable-shared',
    build: [`make ${JOBS}`, ...own.map((one) => check(one, ''))].join(' && '),
    runs: own.length > 0 ? own.map((one) => check(one, one.program)) : ['make check'],
    guesses: programRuns(inputs),
  };
}

interface AutomakeProgram {
  folder: string;
  program: string;
}

/** The test program that the nearest Makefile.am makes of this source alone, if it lists one. */
function automakeProgram(
  { paths, read, changed }: FixedProject,
  source: string,
): AutomakeProgram | undefined {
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
  const fragments = changed.filter((path) => path.endsWith('.am') && paths.includes(path));
  const words = [makefile, ...fragments].flatMap((path) => read(path).split(/\s+/));
  return words.includes(program) ? { folder, program } : undefined;
}

function makefileOf({ paths }: FixedProject): string | undefined {
  return ['GNUmakefile', 'makefile', 'Makefile'].find((name) => paths.includes(name));
}

export function makeRuns(project: FixedProject): Pick<BuildRecipe, 'runs' | 'guesses'> {
  const makefile = makefileOf(project);
  const text = makefile ? project.read(makefile) : '';
  const declares = (target: string): boolean =>
    new RegExp(`^([\\w-]+ +)*${target}( +[\\w-]+)* *:(?!=)`, 'm').test(text);
  const target = ['check', 'test', 'tests'].find(declares);
  const programs = programRuns(project.inputs);
  return target ? { runs: [`make -k ${target}`], guesses: programs } : { runs: programs };
}

function make(project: FixedProject): BuildRecipe | undefined {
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
export function bareSources({ paths, read, tests, inputs }: FixedProject): BuildRecipe[] {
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
    const quoted = inputs.map(quote);
    return {
      build: `${compiler} ${[...folders, ...sources].map(quote).join(' ')} $LDFLAGS -lm -lpthread -o .test-program`,
      runs:
        quoted.length > 0 ? quoted.map((input) => `./.test-program ${input} <${input}`) : ['./.test-program'],
    };
  });
}
