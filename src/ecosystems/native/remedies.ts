import { posix } from 'node:path';
import { quote } from 'shlex';
import type { BuildRecipe, FixedProject, Remedy } from '../measuring.js';
import { linksAny } from './built-programs.js';
import { oldCodeRemedies } from './old-code.js';
import { valuesOf } from './systems/system.js';

interface Buildable {
  name: string;
  recipe(remedies: Remedy[]): BuildRecipe;
  remediesFor?(log: string): Remedy[][];
}

/** Accepts a build of which some part fails, such as a manual or a tool, if an audited file was linked. */
const PARTIAL: Remedy = { type: 'partial', value: '' };

/** The recipe with these remedies, which also knows what to try next if it fails. */
export function withRemedies(project: FixedProject, build: Buildable, remedies: Remedy[] = []): BuildRecipe {
  const { setup, ...recipe } = build.recipe(remedies);
  const names = project.audited.map((path) => posix.basename(path));
  const tolerant = (command?: string): string | undefined =>
    command && valuesOf(remedies, PARTIAL.type).length > 0
      ? `{ ${command}; } || ${linksAny(names)}`
      : command;
  const isNew = ({ type, value }: Remedy): boolean => !valuesOf(remedies, type).includes(value);
  return {
    ...recipe,
    setup: [...compilerSetup(remedies), ...(setup ? [setup] : [])].join(' && ') || undefined,
    build: tolerant(recipe.build),
    programs: tolerant(recipe.programs),
    system: {
      name: build.name,
      remedies,
      with: (others) => withRemedies(project, build, others),
      remediesFor(log) {
        const ofSystem = (build.remediesFor?.(log) ?? []).find((group) => group.some(isNew)) ?? [];
        const found = [...ofSystem, ...oldCodeRemedies(log, project)];
        if (!found.some(isNew) && failsElsewhere(log, project, recipe)) found.push(PARTIAL);
        return [...new Map(found.filter(isNew).map((one) => [`${one.type} ${one.value}`, one])).values()];
      },
    },
  };
}

/** Leaves at the tree's root what `compiler.sh` looks for there. */
function compilerSetup(remedies: Remedy[]): string[] {
  const headers = valuesOf(remedies, 'header').map((name) => `.vulntrial-include/${name}`);
  const lines = valuesOf(remedies, 'flag');
  if (lines.length + headers.length === 0) return [];
  return [
    `printf '%s\\n' ${lines.map(quote).join(' ')} >.vulntrial-flags`,
    ...headers.map((path) => `install -D -m 644 /dev/null ${quote(path)}`),
  ];
}

/** Set-up passed, make or ninja ran, and none of its errors is about a file of the commit. */
function failsElsewhere(log: string, { changed }: FixedProject, { build = '' }: BuildRecipe): boolean {
  const lines = log.split('\n');
  const errors = lines.filter((line) => /error:|undefined reference|\*\*\*|^FAILED:/.test(line));
  const stems = changed.map((path) => `${posix.parse(path).name}.`);
  // An object or a target may have a prefix before its source's name, as `test_parser_empty.dir` has.
  const namesChangedFile = (line: string): boolean =>
    stems.some((stem) =>
      line
        .split(stem)
        .slice(0, -1)
        .some((before) => !/[a-z\d]$/i.test(before)),
    );
  return (
    /\b(make|ninja)\b/.test(build) &&
    lines.some((line) => /^(make(\[\d+\])?: \*\*\* (?!No targets)|FAILED: )/.test(line)) &&
    !log.includes('Configuring incomplete') &&
    !errors.some(namesChangedFile)
  );
}
