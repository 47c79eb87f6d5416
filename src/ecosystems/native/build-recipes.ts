import { posix } from 'node:path';
import type { BuildRecipe, FixedProject } from '../measuring.js';
import { withRemedies } from './remedies.js';
import { autotools } from './systems/autotools.js';
import { cmake } from './systems/cmake.js';
import { make, makeOwnTests } from './systems/make.js';
import { meson } from './systems/meson.js';
import { holds, type System } from './systems/system.js';

const MAX_RECIPES = 6;
/** A folder that holds only the build of sources that lie elsewhere, such as `build/cmake`. */
const BUILD_FOLDER = /^(builds?|cmake|meson|make|gnu|unix|linux|posix|projects?|contrib)([-_.]\w+)?$/i;

/** The builds of the tree that may hold the audited files, the likeliest first. */
export function buildSystems(project: FixedProject): BuildRecipe[] {
  const builds = systemsFor(project).flatMap((system) => {
    const folders = project.paths.filter((path) => system.startsAt(path, project)).map(posix.dirname);
    return [...new Set(folders)].map((folder) => ({ system, folder, rank: rankOf(folder, project.audited) }));
  });
  return builds
    .filter(({ rank }) => Number.isFinite(rank))
    .sort((a, b) => a.rank - b.rank)
    .filter(({ system, folder }) => system.recipe(project, folder, []))
    .slice(0, MAX_RECIPES)
    .map(({ system, folder }) =>
      withRemedies(project, {
        name: `${system.name} in ${folder}`,
        recipe: (remedies) => system.recipe(project, folder, remedies) as BuildRecipe,
        remediesFor: (log) => system.remediesFor?.(log, project, folder) ?? [],
      }),
    );
}

/** Of several build systems, one that the commit left alone may not know its new test. */
function systemsFor({ changed }: FixedProject): System[] {
  const touched = (name: RegExp): number => Number(changed.some((path) => name.test(path)));
  const generators: [System, RegExp][] = [
    [cmake, /CMakeLists\.txt$/],
    [autotools, /\.am$/],
    [meson, /meson\.build$/],
  ];
  generators.sort(([, a], [, b]) => touched(b) - touched(a));
  return [...generators.map(([system]) => system), makeOwnTests, make];
}

/** Folders above an audited file come first, from the root down, and then the build folders beside them. */
function rankOf(folder: string, sources: string[]): number {
  const names = folder === '.' ? [] : folder.split('/');
  const isAbove = (depth: number): boolean =>
    depth === 0 || sources.some((path) => holds(names.slice(0, depth).join('/'), path));
  if (isAbove(names.length)) return names.length;
  const aside = names.filter((_, at) => !isAbove(at + 1));
  return aside.every((name) => BUILD_FOLDER.test(name)) ? 100 + aside.length : Number.POSITIVE_INFINITY;
}
