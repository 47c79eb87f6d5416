import { posix } from 'node:path';
import { quote } from 'shlex';
import type { FixedProject, Remedy } from '../../measuring.js';
import { programRuns } from '../built-programs.js';
import { type Feature, featuresLacking, isUnneeded } from './features.js';
import { holds, isNative, JOBS, makeIn, pathsUnder, type System, valuesOf } from './system.js';

const SOURCES = ['configure.ac', 'configure.in'];
const SCRIPTS = ['autogen.sh', 'bootstrap.sh', 'bootstrap', 'buildconf', 'buildconf.sh'];
const DECLARED_OPTION = /AC_ARG_(WITH|ENABLE)\(\s*\[?([\w-]+)/g;
const OFFERED_OPTION = /--(with|enable|disable)(?:out)?-([a-z][\w-]*)/g;
/** Each group is a macro from a package that is not installed. */
const UNDEFINED_MACROS = [
  /(?:possibly undefined|undefined or overquoted) macro: ((?!AC_(?:MSG|DEFINE|SUBST))[A-Z]\w+)/g,
  /configure: line \d+: `\s*([A-Z]+_\w+)\(/g,
];
/** Today's automake refuses what older ones only warned of. */
const MODERNISE = `sed -i '/AM_INIT_AUTOMAKE\\|AUTOMAKE_OPTIONS/s/-Werror\\|ansi2knr//g; /^AM_C_PROTOTYPES/d' configure.[ai][cn] $(find . -name Makefile.am)`;
const LENIENT_AUTORECONF = `mkdir -p m4 && touch NEWS README AUTHORS ChangeLog && ${MODERNISE} && autoreconf -fi`;

export const autotools: System = {
  name: 'autotools',
  startsAt: (path) => ['configure', ...SOURCES].includes(posix.basename(path)),

  recipe(project, folder, remedies) {
    const own = project.tests
      .filter((path) => isNative(path) && holds(folder, path))
      .flatMap((path) => automakeProgram(project, path) ?? []);
    const check = (one: AutomakeProgram, toRun: string): string =>
      `make -C ${quote(one.folder)} check SUBDIRS= check_PROGRAMS=${quote(one.program)} TESTS=${toRun && quote(toRun)}`;
    const options = [
      // A script that autoconf did not write may refuse what it does not know.
      ...(takesAnyOption(project, folder) ? ['--disable-shared'] : []),
      ...featuresOf(project, folder)
        .filter(isUnneeded)
        .map(({ off }) => off),
      ...valuesOf(remedies, 'option'),
    ];
    const setup = [
      ...(folder === '.' ? [] : [`cd ${quote(folder)}`]),
      ...valuesOf(remedies, 'macro').map(
        (name) => `echo ${quote(`AC_DEFUN([${name}], [:])`)} >>acinclude.m4`,
      ),
      generation(remedies),
      ['chmod +x configure && ./configure', ...options.map(quote)].join(' '),
    ];
    const programs = `${makeIn(folder)} -k ${JOBS} MAKEINFO=true`;
    return {
      setup: setup.join(' && '),
      build: [programs, ...own.map((one) => check(one, ''))].join(' && '),
      programs,
      runs: own.length > 0 ? own.map((one) => check(one, one.program)) : [`${makeIn(folder)} check`],
      guesses: programRuns(project.inputs),
    };
  },

  remediesFor(log, project, folder) {
    const has = (name: string): boolean => project.paths.includes(posix.join(folder, name));
    const macros = UNDEFINED_MACROS.flatMap((pattern) => [...log.matchAll(pattern)]);
    const complaint = /^configure: error: [\s\S]*/m.exec(log)?.[0] ?? '';
    const features = [...featuresOf(project, folder), ...optionsIn(complaint, OFFERED_OPTION)];
    const isStale = /cannot (find (input file|install|required aux)|guess build type|run .*config\.sub)/.test(
      log,
    );
    const neverConfigured = !/^checking /m.test(log) && !/^\$ .*make/m.test(log.slice(1));
    const generators = [...(SOURCES.some(has) ? ['autoreconf'] : []), ...SCRIPTS.filter(has).slice(0, 1)];
    return [
      macros.map(([, value = '']) => ({ type: 'macro', value })),
      ...(isStale || neverConfigured ? generators.map((value) => [{ type: 'generator', value }]) : []),
      featuresLacking(log, features),
    ];
  },
};

/** The command that makes `configure`. */
function generation(remedies: Remedy[]): string {
  const generator = valuesOf(remedies, 'generator').at(-1);
  if (generator === 'autoreconf') return LENIENT_AUTORECONF;
  // Such a script may go on to run configure with options of its own, and fail only there.
  if (generator) return `{ NOCONFIGURE=1 sh ./${quote(generator)} || [ -f configure ]; }`;
  return valuesOf(remedies, 'macro').length > 0
    ? 'autoreconf -fi'
    : '{ [ -f configure ] || autoreconf -fi; }';
}

function takesAnyOption({ paths, read }: FixedProject, folder: string): boolean {
  const script = posix.join(folder, 'configure');
  return !paths.includes(script) || /autoconf|--disable-shared/i.test(read(script));
}

function featuresOf(project: FixedProject, folder: string): Feature[] {
  const features = pathsUnder(project, folder)
    .filter((path) => SOURCES.includes(posix.relative(folder, path)) || path.endsWith('.m4'))
    .flatMap((path) => optionsIn(project.read(path), DECLARED_OPTION));
  return [...new Map(features.map((feature) => [feature.off, feature])).values()];
}

function optionsIn(text: string, pattern: RegExp): Feature[] {
  return [...text.matchAll(pattern)].map(([, kind = '', name = '']) => ({
    name,
    off: `--${kind.toLowerCase() === 'with' ? 'without' : 'disable'}-${name}`,
  }));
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
