import { quote } from 'shlex';
import { languageOf } from '../../code/index.js';
import { type BuildRecipe, type FixedProject, measuringOf } from '../../ecosystems/index.js';
import type { Binding } from '../model/binding.js';
import type { Recipe } from '../source/requests.js';

/** The fixed revision's tree. */
export interface Project extends Pick<FixedProject, 'paths' | 'read' | 'before'> {
  binding: Binding;
}

const MAX_INPUTS = 8;
const PROJECT_FILE = /(^|\/)(\.[^/]*|[A-Z][A-Z_]+|Change[Ll]og|(GNU)?[Mm]akefile[^/]*|CMakeLists\.txt)$/;
const PROSE_SCRIPT_OR_OUTPUT = /\.(md|rst|out|expected|golden|am|mk|cmake|sh|ya?ml)$/;

/** In the order in which to try them. What the user gave replaces what would be detected. */
export function detectRecipes({ binding, ...tree }: Project, given: Recipe): BuildRecipe[] {
  const changed = binding.files.map(({ path }) => path);
  const audited = [...new Set(binding.labels.flatMap(({ file, barrier }) => (barrier ? [] : (file ?? []))))];
  const project = { ...tree, audited, changed, tests: changedTests(binding), inputs: inputsOf(binding) };
  const runs = given.run === undefined ? undefined : withEachInput(given.run, project.inputs);
  const [building] = binding.labels.flatMap(({ file = '', barrier }) =>
    barrier ? [] : (measuringOf(file, binding.ecosystem)?.building ?? []),
  );
  if (given.build !== undefined || !building) {
    const commands = runs ? { runs } : (building?.runs(project) ?? { runs: testCommands(project) });
    return [{ setup: given.setup, build: given.build, ...commands }];
  }
  const systems = building.systems(project);
  // With nothing to build by, the run command may compile for itself.
  const recipes: BuildRecipe[] = runs
    ? [...systems.map((recipe) => ({ ...recipe, runs, guesses: undefined })), { runs }]
    : [...systems, ...building.fallbacks(project)];
  // Remedies change the set-up, which is then the user's to change.
  const { setup } = given;
  return setup === undefined ? recipes : recipes.map((recipe) => ({ ...recipe, setup, system: undefined }));
}

function withEachInput(run: string, inputs: string[]): string[] {
  if (!run.includes('{input}')) return [run];
  return inputs.map((input) => run.replaceAll('{input}', () => quote(input)));
}

function testCommands({ tests, read }: FixedProject): string[] {
  return tests.flatMap((path) => measuringOf(path)?.testCommand?.(path, read(path)) ?? []);
}

function changedTests({ files }: Binding): string[] {
  return files.filter(({ role, status }) => role === 'test' && status !== 'deleted').map(({ path }) => path);
}

export function inputsOf(binding: Binding): string[] {
  return changedTests(binding)
    .filter(
      (path) =>
        languageOf(path) === undefined && !PROJECT_FILE.test(path) && !PROSE_SCRIPT_OR_OUTPUT.test(path),
    )
    .slice(0, MAX_INPUTS);
}
