import { posix } from 'node:path';
import { quote } from 'shlex';
import { pathRole } from '../../code/index.js';
import type { BuildRecipe, FixedProject } from '../measuring.js';
import { withRemedies } from './remedies.js';
import { isNative } from './systems/system.js';

const HAS_MAIN = /\bmain\s*\([^;{]*\)\s*\{/;

/** With no build system that knows it, each program that the commit touched is compiled with the project's sources. */
export function bareSources(project: FixedProject): BuildRecipe[] {
  const { paths, read, tests, inputs } = project;
  const library = paths.filter(
    (path) =>
      isNative(path) && pathRole(path) === 'source' && !tests.includes(path) && !HAS_MAIN.test(read(path)),
  );
  const programs = paths.filter((path) => isNative(path) && HAS_MAIN.test(read(path)));
  // No other program can hold the functions of a file that has a `main` of its own.
  const touched = [...tests, ...project.audited].filter((path) => programs.includes(path));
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
    const recipe = {
      build: `${compiler} ${[...folders, ...sources].map(quote).join(' ')} $LDFLAGS -lm -lpthread -o .test-program`,
      runs:
        quoted.length > 0 ? quoted.map((input) => `./.test-program ${input} <${input}`) : ['./.test-program'],
    };
    return withRemedies(project, { name: `sources of ${program}`, recipe: () => recipe });
  });
}
