import { posix } from 'node:path';
import { quote } from 'shlex';
import type { FixedProject } from '../../measuring.js';
import { programRuns } from '../built-programs.js';
import { type Feature, featuresLacking, isUnneeded } from './features.js';
import { ownTestPattern, type System, TEST_TARGET, valuesOf } from './system.js';

const SETTINGS =
  '--buildtype=plain --wrap-mode=nodownload -Ddefault_library=static -Db_lundef=false -Dwerror=false';
const NINJA = 'ninja -C .build -k 0';
const TARGETS = 'ninja -C .build -t targets all';
const LINKED = `${TARGETS} | sed -n 's/: .*_LINKER.*//p'`;
/** Newer versions leave the tests out of `all`. */
const EVERYTHING = `all $(${TARGETS} | grep -o '^meson-test-prereq')`;
const OPTION = /^\s*option\s*\(\s*'([\w-]+)'(?:(?!^\s*option)[\s\S])*?\btype\s*:\s*'(\w+)'/gm;
const VALUES: Record<string, { on: string; off: string }> = {
  feature: { on: 'enabled', off: 'disabled' },
  boolean: { on: 'true', off: 'false' },
};

export const meson: System = {
  name: 'meson',
  startsAt: (path, { read }) =>
    posix.basename(path) === 'meson.build' && /^\s*project\s*\(/m.test(read(path)),

  recipe(project, folder, remedies) {
    const features = featuresOf(project, folder);
    const ofTests = features.filter(({ name }) => /^((build|enable|with|unit)[-_])?test(s|ing)?$/.test(name));
    const options = [
      ...(project.tests.length > 0 ? ofTests.map(({ on }) => on) : []),
      ...features.filter(isUnneeded).map(({ off }) => off),
      ...valuesOf(remedies, 'option'),
    ];
    const own = ownTestPattern(project);
    const ownTests = `meson test -C .build --no-rebuild --list | sed 's|.* / ||' | grep -E '${own}'`;
    const ownTargets = `${ownTests} >/dev/null && ${LINKED} | grep -E '${own}'`;
    return {
      setup: [`meson setup .build ${quote(folder)} ${SETTINGS}`, ...options.map(quote)].join(' '),
      build: `${NINJA} $(${ownTargets} || echo ${EVERYTHING})`,
      programs: `${NINJA} $(${LINKED} | grep -viE '${TEST_TARGET}')`,
      runs: [`${ownTests} | xargs -d '\\n' meson test -C .build --no-rebuild --print-errorlogs -t 0`],
      guesses: programRuns(project.inputs),
    };
  },

  remediesFor: (log, project, folder) => [featuresLacking(log, featuresOf(project, folder))],
};

function featuresOf({ paths, read }: FixedProject, folder: string): (Feature & { on: string })[] {
  return ['meson.options', 'meson_options.txt']
    .map((name) => posix.join(folder, name))
    .filter((path) => paths.includes(path))
    .flatMap((path) => [...read(path).matchAll(OPTION)])
    .flatMap(([, name = '', type = '']) => {
      const values = VALUES[type];
      return values ? { name, on: `-D${name}=${values.on}`, off: `-D${name}=${values.off}` } : [];
    });
}
