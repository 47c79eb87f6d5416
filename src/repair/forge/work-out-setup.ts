import { type DiskTree, type FixOnDisk, textIn } from '../../cases/index.js';
import { languageOf } from '../../code/index.js';
import {
  ECOSYSTEMS,
  type Ecosystem,
  folderWith,
  type ProjectFiles,
  type ProjectSetup,
  reportingCommand,
  setupScript,
  type TaskClues,
  UNSUPPORTED,
  WHOLE_COMMAND,
} from '../../ecosystems/index.js';
import { InputError } from '../../errors/index.js';
import { gradingRoles } from '../grading/grading-roles.js';
import type { Changes } from '../patches/changes.js';
import { SETUP_SCRIPT } from '../tasks/task-files.js';
import { Refusal, refusing } from './refusal.js';

export interface SetupRequest extends Pick<TaskClues, 'extraPackages' | 'fixDate' | 'setupCommand'> {
  whole: FixOnDisk;
  fix: Changes;
  tests: Changes;
  testCommand?: string;
}

/** Where a fix's tests belong. */
interface Project {
  ecosystem: Ecosystem;
  folder: string;
}

/** A Python project may have a package.json for its pages, so the languages of the tests and of the fix decide. */
function findProject({
  whole,
  fix,
  tests,
}: Pick<SetupRequest, 'whole' | 'fix' | 'tests'>): Project | undefined {
  const paths = whole.before.files.map(({ path }) => path);
  const [sources, testFiles] = [presentIn(fix), presentIn(tests)];
  const found = ECOSYSTEMS.flatMap((ecosystem) => {
    const { installing } = ecosystem;
    if (installing === UNSUPPORTED) return [];
    const own = (files: string[]): string[] => files.filter((path) => isOf(ecosystem, path));
    const foldersOf = (files: string[]): string[] =>
      own(files).flatMap((path) => folderWith(installing.manifests, path, paths) ?? []);
    const [ofTests, ofFix] = [foldersOf(testFiles), foldersOf(sources)];
    const isAtRoot = installing.manifests.some((name) => paths.includes(name));
    const isLoose = installing.needsNoManifest && own(sources).length > 0;
    const folder =
      ofTests.find((one) => ofFix.includes(one)) ??
      ofTests[0] ??
      ofFix[0] ??
      (isAtRoot || isLoose ? '.' : undefined);
    const rank = 3 * Number(own(testFiles).length > 0) + 2 * Number(own(sources).length > 0);
    return folder === undefined ? [] : { ecosystem, folder, rank };
  });
  const best = found.sort((a, b) => b.rank - a.rank)[0];
  // Code in a language that no ecosystem of the project has is not that ecosystem's to test.
  return best && (best.rank > 0 || !sources.some((path) => languageOf(path))) ? best : undefined;
}

/** The ways to install the project and run its tests, the best first. */
export async function workOutSetups(request: SetupRequest): Promise<ProjectSetup[]> {
  const { testCommand, setupCommand } = request;
  if (testCommand === undefined) return knownSetups(request).catch(refusing('unknown-project'));
  const own = commandSetup(testCommand, setupCommand);
  const known = await knownSetups(request).catch((error) => {
    if (error instanceof InputError) return [];
    throw error;
  });
  const installing = known.map(({ files, pin }) => ({ ...own, files, pin }));
  return setupCommand === undefined || known.length === 0 ? [...installing, own] : installing;
}

/** A command that names `$REPORT` writes a report. Any other is one test, which passes by exiting with 0. */
export function commandSetup(testCommand: string, setupCommand?: string): ProjectSetup {
  const writesReport = /\$\{?REPORT\b/.test(testCommand);
  return {
    tests: { command: writesReport ? testCommand : reportingCommand({ [WHOLE_COMMAND]: testCommand }) },
    files: { [SETUP_SCRIPT]: setupScript(setupCommand && `cd repo\n${setupCommand}`) },
    touched: [[]],
  };
}

async function knownSetups(request: SetupRequest): Promise<ProjectSetup[]> {
  const { whole, fix, tests, extraPackages, fixDate, setupCommand } = request;
  const project = findProject(request);
  if (!project || project.ecosystem.installing === UNSUPPORTED) {
    const paths = [...fix.keys()];
    const own = ECOSYSTEMS.filter((ecosystem) => paths.some((path) => isOf(ecosystem, path)));
    const names = (own.length > 0 ? own : ECOSYSTEMS).flatMap(({ installing }) =>
      installing === UNSUPPORTED ? [] : installing.manifests,
    );
    throw new Refusal(
      'unknown-project',
      `no folder above the fix has a ${names.join(' or ')} for its language. Give --setup and --test-command.`,
    );
  }
  const [vulnerable, fixed] = [filesOf(whole.before), filesOf(whole.after)];
  const texts: string[] = [];
  for (const { paths, read } of [vulnerable, fixed]) {
    const roleOf = gradingRoles({ files: paths, importRoots: [], installedModules: [] });
    const own = paths.filter((path) => isOf(project.ecosystem, path) && roleOf(path).startsWith('test'));
    for (const path of own) texts.push(await read(path));
  }
  return project.ecosystem.installing.setups({
    ...{ vulnerable, fixed, extraPackages, fixDate, setupCommand },
    folder: project.folder,
    sources: presentIn(fix),
    tests: presentIn(tests),
    testCode: texts.join('\n'),
  });
}

function isOf({ languages, installing }: Ecosystem, path: string): boolean {
  const language = languageOf(path);
  const others = installing === UNSUPPORTED ? [] : (installing.alsoFor ?? []);
  return language !== undefined && [...languages, ...others].includes(language);
}

function presentIn(changes: Changes): string[] {
  return [...changes].flatMap(([path, entry]) => (entry ? path : []));
}

function filesOf(tree: DiskTree): ProjectFiles {
  return { paths: tree.files.map(({ path }) => path), read: (path) => textIn(tree, path) };
}
