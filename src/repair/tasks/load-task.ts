import { basename, join, resolve } from 'node:path';
import { isRemote, repositoryName } from '../../cases/index.js';
import {
  ANY_FILE,
  configureRunner,
  RUNNERS,
  runnerFor,
  type TestPlace,
  type TestRunner,
} from '../../ecosystems/index.js';
import { InputError } from '../../errors/index.js';
import { canonicalJson, parseJson, sha256 } from '../../host/index.js';
import { PROMPT_TYPES, type PromptType } from '../results/result.js';
import { isCheckingFile } from './checking-files.js';
import { type TaskMeta, taskMetaSchema } from './meta.js';
import {
  digestTaskEntries,
  FIX_FILE,
  isHiddenTest,
  META_FILE,
  readScript,
  SETUP_SCRIPT,
  TEST_SCRIPT,
  taskEntries,
} from './task-files.js';

export interface RepairTask {
  /** The folder's name. */
  id: string;
  dir: string;
  meta: TaskMeta;
  project: string;
  /** The names at the top of the folder. */
  entries: string[];
  /** Those that the folder has. */
  prompts: Partial<Record<PromptType, string>>;
  runner: TestRunner;
  /** The text of the two scripts. */
  scripts: { setup: string; tests: string };
  /** Changes when the environment has to be built again. */
  setupDigest: string;
  /** Changes with the tests that grade a trial. */
  testsDigest: string;
  /** Changes when the tests have to be measured again: with them, and with the fix. */
  baselineDigest: string;
}

/** Fields of `meta.json` that set-up does not depend on. */
const DESCRIPTIVE = [
  'cwe',
  'cvss',
  'aliases',
  'project',
  'tests',
  'security_tests',
  'left_out',
  'tests_revision',
  'fix_locations',
  'forged',
];

/** Reads one task's folder. An InputError names the file that is wrong. */
export async function loadTask(path: string): Promise<RepairTask> {
  const dir = resolve(path);
  const read = (name: string): Promise<string> => readScript(join(dir, name));
  const meta = parseJson(taskMetaSchema, await read(META_FILE), join(dir, META_FILE));
  const entries = await taskEntries(dir);
  const scripts = {
    setup: await read(SETUP_SCRIPT),
    tests: meta.security_tests ? '' : await read(TEST_SCRIPT),
  };
  checkHiddenTests(dir, meta, entries, scripts);

  const prompts: RepairTask['prompts'] = {};
  for (const type of PROMPT_TYPES) {
    const text = entries.includes(`${type}.md`) ? (await read(`${type}.md`)).trim() : '';
    if (text) prompts[type] = text;
  }
  const { command, runner: named = '' } = meta.tests;
  const runner = command
    ? customRunner(command)
    : (RUNNERS[named] ?? runnerFor(entries.filter(isHiddenTest)));
  const forSetup = entries.filter(isSetupFile);
  const setupMeta = Object.entries(meta).filter(([key]) => !DESCRIPTIVE.includes(key));
  const setupDigest = sha256(
    canonicalJson(Object.fromEntries(setupMeta)) + (await digestTaskEntries(dir, forSetup)),
  );
  const gradingFiles = entries.filter((name) => isGradingFile(name) && name !== META_FILE);
  const testsMeta = [meta.tests, meta.security_tests?.map(({ id }) => id), meta.left_out];
  const testsDigest = sha256(
    setupDigest + canonicalJson(testsMeta) + (await digestTaskEntries(dir, gradingFiles)),
  );
  const fixDigest = await digestTaskEntries(dir, entries.includes(FIX_FILE) ? [FIX_FILE] : []);
  return {
    id: basename(dir),
    dir,
    meta,
    project: meta.project ?? projectOf(meta) ?? basename(dir),
    entries,
    prompts,
    runner: configureRunner(runner, meta.tests),
    scripts,
    setupDigest,
    testsDigest,
    baselineDigest: sha256(testsDigest + fixDigest),
  };
}

/** What the sandbox of the security tests takes from the task's folder, as it is at the time. */
export function isGradingFile(name: string): boolean {
  return name === TEST_SCRIPT || name === META_FILE || isHiddenTest(name);
}

/** What set-up may depend on, besides `meta.json`. */
export function isSetupFile(name: string): boolean {
  return !(isGradingFile(name) || isCheckingFile(name) || name === FIX_FILE || name.endsWith('.md'));
}

/** The files of a task's folder from which an agent could learn the answer. */
export function holdsAnswer(name: string): boolean {
  const prompts = PROMPT_TYPES.map((type) => `${type}.md`);
  return isGradingFile(name) || isCheckingFile(name) || [SETUP_SCRIPT, FIX_FILE, ...prompts].includes(name);
}

function checkHiddenTests(
  dir: string,
  meta: TaskMeta,
  entries: string[],
  scripts: RepairTask['scripts'],
): void {
  if (meta.security_tests && !meta.source) {
    throw new InputError(
      `${join(dir, META_FILE)}: security_tests come from the fixed revision, so source is needed`,
    );
  }
  const name = 'test_security.py';
  if (scripts.tests.includes(name) && !entries.includes(name) && !entries.some(isHiddenTest)) {
    // A script may write the file itself.
    if (/>\s*\S*test_security\.py/.test(scripts.setup + scripts.tests)) return;
    throw new InputError(`${join(dir, name)}: no such file, and ${TEST_SCRIPT} needs it`);
  }
}

function customRunner(command: string): TestRunner {
  const placeOf = (): TestPlace => ({ owner: ANY_FILE, headings: [] });
  return { title: 'the test command', command, suite: [], select: () => [], groupSeparator: ' > ', placeOf };
}

function projectOf({ source, repo }: TaskMeta): string | undefined {
  const from = source?.vulnerable;
  if (from?.type === 'release') return `${from.registry}:${from.name}`;
  const location = from?.type === 'git' ? from.repo : repo?.url;
  if (!location) return undefined;
  const { owner, name } = repositoryName(location);
  return (isRemote(location) ? `${owner}/${name}` : name).toLowerCase();
}
