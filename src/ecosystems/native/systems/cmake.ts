import { posix } from 'node:path';
import { quote } from 'shlex';
import type { FixedProject, Remedy } from '../../measuring.js';
import { programRuns } from '../built-programs.js';
import { type Feature, featuresCalled, featuresLacking, isUnneeded } from './features.js';
import { JOBS, ownTestPattern, pathsUnder, type System, TEST_TARGET, valuesOf } from './system.js';

const LISTS = 'CMakeLists.txt';
const USUAL_TEST_OPTIONS = ['BUILD_TESTING', 'BUILD_TEST', 'BUILD_TESTS', 'ENABLE_TESTS'];
const TEST_OPTION = /^([a-z\d]+_)?((build|enable|with)_)?(unit_?)?test(s|ing)?$/i;
const NEGATIVE_OPTION = /(^|_)(no|disable|skip|without)_/i;
const MAKE = `make -C .build -k ${JOBS}`;

export const cmake: System = {
  name: 'cmake',
  startsAt: (path, { read }) =>
    path === LISTS || (path.endsWith(`/${LISTS}`) && /^\s*project\s*\(/im.test(read(path))),

  recipe(project, folder, remedies) {
    const features = featuresOf(project, folder);
    const ofTests = features.filter(({ name }) => TEST_OPTION.test(name) && !NEGATIVE_OPTION.test(name));
    const on = project.tests.length > 0 ? ofTests.map(({ name }) => name) : [];
    const options = [
      ...[...new Set([...USUAL_TEST_OPTIONS, ...on])].map((name) => `-D${name}=ON`),
      ...features.filter(isUnneeded).map(({ off }) => off),
      ...valuesOf(remedies, 'option'),
    ];
    const own = ownTestPattern(project);
    const ownTargets = `make -C .build help | awk '$1 == "..." { print $2 }' | grep -E '${own}' | grep -vE '\\.[ios]$'`;
    const products = `find .build -name link.txt | grep -viE '${TEST_TARGET}' | sed -n 's|.*/\\(.*\\)\\.dir/link.txt|\\1|p' | sort`;
    return {
      setup: `cmake -S ${quote(folder)} -B .build -G 'Unix Makefiles' -Wno-dev -DCMAKE_POLICY_VERSION_MINIMUM=3.5 ${options.map(quote).join(' ')}`,
      build: `${MAKE} $(${ownTargets})`,
      programs: `${MAKE} $(${products})`,
      runs: [
        `cd .build && if ctest -N -R '${own}' | grep -q 'Test *#'; then ctest --output-on-failure -R '${own}'; else ctest --output-on-failure; fi`,
      ],
      guesses: programRuns(project.inputs),
    };
  },

  remediesFor(log, project, folder) {
    const features = featuresOf(project, folder);
    const guards = guardsOfError(log, project, folder).map((condition): Remedy[] =>
      features
        .filter(({ name }) => condition.split(/\W+/).includes(name))
        .map(({ name }) => {
          const negated = new RegExp(`\\bNOT\\s+(\\$\\{)?${name}\\b`).test(condition);
          return { type: 'option', value: `-D${name}=${negated ? 'ON' : 'OFF'}` };
        }),
    );
    // A test may count on a feature that is off by default.
    const called = featuresCalled(log, features)
      .filter(({ name }) => !NEGATIVE_OPTION.test(name))
      .map(({ name }) => ({ type: 'option', value: `-D${name}=ON` }));
    return [featuresLacking(log, features), ...guards, called];
  },
};

function featuresOf(project: FixedProject, folder: string): Feature[] {
  const declared = pathsUnder(project, folder)
    .filter((path) => posix.basename(path) === LISTS || path.endsWith('.cmake'))
    .flatMap((path) => [...project.read(path).matchAll(/^\s*\w*option\s*\(\s*(\w+)/gim)])
    .map(([, name = '']) => name);
  return [...new Set([...declared, 'BUILD_TESTING'])].map((name) => ({
    name,
    off: `-D${name}=${NEGATIVE_OPTION.test(name) ? 'ON' : 'OFF'}`,
  }));
}

/** The conditions under which the command that failed is reached, the innermost first. */
function guardsOfError(log: string, project: FixedProject, folder: string): string[] {
  const error = /^CMake Error at [\s\S]*?(?=^-- |^CMake (Error|Warning)|^\[exit code)/m.exec(log)?.[0] ?? '';
  const places = [...error.matchAll(/(\S+):(\d+) \(\w+\)/g)]
    .map(([, file = '', line]) => ({ path: posix.join(folder, file), line: Number(line) }))
    .filter(({ path }) => project.paths.includes(path));
  const within = places.flatMap(({ path, line }) => conditionsAt(project.read(path), line));
  return [...within, ...guardsOfFolder(posix.dirname(places.at(-1)?.path ?? '.'), project)];
}

/** The conditions of the `add_subdirectory` commands that lead to a folder. */
function guardsOfFolder(folder: string, project: FixedProject): string[] {
  const conditions: string[] = [];
  for (let parent = folder; parent !== '.'; ) {
    parent = posix.dirname(parent);
    const path = posix.join(parent, LISTS);
    const text = project.paths.includes(path) ? project.read(path) : '';
    const at = text.split('\n').findIndex((line) => {
      const added = /^\s*add_subdirectory\s*\(\s*"?([^\s")]+)/i.exec(line)?.[1];
      return added !== undefined && `${folder}/`.startsWith(posix.join(parent, added, '/'));
    });
    if (at >= 0) conditions.push(...conditionsAt(text, at + 1));
  }
  return conditions;
}

function conditionsAt(text: string, line: number): string[] {
  const before = text.split('\n', line - 1).join('\n');
  const open: string[] = [];
  for (const [, command = '', condition = ''] of before.matchAll(
    /^\s*(if|elseif|else|endif)\s*\(([^)]*)/gim,
  )) {
    const word = command.toLowerCase();
    const closed = word === 'if' ? undefined : open.pop();
    if (word === 'else')
      open.push(/^\s*NOT\s/.test(closed ?? '') ? (closed ?? '').replace('NOT', '') : `NOT ${closed}`);
    else if (word !== 'endif') open.push(condition);
  }
  return open.reverse();
}
