import { existsSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { ToolAgent } from '../../agents/index.js';
import {
  type Case,
  openRepository,
  type Snapshot,
  type Source,
  withoutCredentials,
} from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { removeTree, withTempDir, writeJson } from '../../host/index.js';
import { openEnvironment } from '../environment/build-environment.js';
import type { Environment, EnvironmentOptions } from '../environment/environment.js';
import { getRevisions, splitRevisions } from '../environment/revisions.js';
import { runSecurityTests, runSuite, testsOf } from '../grading/run-tests.js';
import { type Changes, NO_CHANGES } from '../patches/changes.js';
import { fixLocations } from '../patches/fix-locations.js';
import { patchFromChanges, readEntries } from '../patches/git-patch.js';
import { REPAIR_FORMAT } from '../results/result.js';
import { type Outcome, outcomesById, passes } from '../runners/test-result.js';
import { loadTask } from '../tasks/load-task.js';
import type { SecurityTest } from '../tasks/meta.js';
import { META_FILE } from '../tasks/task-files.js';
import { validateTasks } from '../validation/validate-task.js';
import { findSecurityTests, type RejectedTest } from './find-security-tests.js';
import { narrowFix } from './narrow-fix.js';
import type { ProjectSetup } from './project-setup.js';
import type { ForgeSubject } from './subjects.js';
import { workOutSetup } from './work-out-setup.js';
import { advisoryPrompt, locatePrompt, writeDiagnosis } from './write-prompts.js';

const SUITE_LIMIT_SECONDS = 30 * 60;

export interface ForgeOptions extends EnvironmentOptions {
  /** The task's folder is made in this one. */
  outDir: string;
  /** Keeps exactly the tests whose ids match. */
  filter?: RegExp;
  /** For `diagnose.md`: a person's text, or a model to write it. Left out, the task has no such prompt. */
  diagnosis?: string | ToolAgent;
  /** Packages that the tests need and the project does not declare. */
  extraPackages?: readonly string[];
  /** Replaces a folder of the same name. */
  force?: boolean;
  signal?: AbortSignal;
  onStep?(step: string): void;
}

export interface ForgedTask {
  id: string;
  dir: string;
  security_tests: SecurityTest[];
  /** Other tests that the fix turns. */
  rejected_tests: RejectedTest[];
  regression_tests: number;
  warnings: string[];
}

/** Makes a validated task of a case. An InputError says why none can be made, and then nothing is written. */
export async function forgeTask(subject: ForgeSubject, options: ForgeOptions): Promise<ForgedTask> {
  const { item } = subject;
  const { signal, onStep } = options;
  const id = item.id.replace(/[^\w.-]+|^\.+/g, '_');
  const target = resolve(options.outDir, id);
  if (existsSync(target) && !(options.force && existsSync(join(target, META_FILE)))) {
    throw new InputError(`${target} is there already. Add --force to replace a task.`);
  }
  const revisions = await getRevisions(item, { baseDir: '.', where: item.origin }, options);
  const { fix, tests } = await splitRevisions(revisions);
  if (fix.size === 0) throw new InputError('the two revisions have the same source code');
  if (tests.size === 0)
    throw new InputError(
      'the fixed revision adds and changes no test. An audit can supply one: see --witness',
    );
  const setup = await workOutSetup(revisions, fix, options.extraPackages ?? []);
  const meta = {
    format: REPAIR_FORMAT,
    aliases: item.aliases,
    cwe: item.cwe,
    source: {
      vulnerable: await pinned(item.vulnerable, revisions.vulnerable, options),
      fixed: await pinned(item.fixed, revisions.fixed, options),
    },
    tests: setup.tests,
  };

  return withTempDir(async (scratch) => {
    const dir = join(scratch, id);
    const building = { ...options, force: false };
    onStep?.('building');
    // The tests are not known yet, and the environment does not depend on them.
    await writeJson(join(dir, META_FILE), { ...meta, security_tests: [{ id: '?', file: '?', why: '?' }] });
    let environment = await buildPinned(dir, setup, building);

    onStep?.('running the tests on both revisions');
    const request = { timeoutMs: (options.testTimeoutSeconds ?? SUITE_LIMIT_SECONDS) * 1000, signal };
    const oneCommit = await isOneCommit(item, options);
    const changed = await fixLocations(environment.repo, fix);
    const clues = {
      ids: [item.id, ...item.aliases],
      text: subject.advisoryText,
      filter: options.filter,
      oneCommit,
      changedFunctions: changed.flatMap(({ functions }) => functions).length,
    };
    const { kept, rejected, onFixed } = await findSecurityTests({
      environment,
      fix,
      tests,
      clues,
      ...request,
    });
    const leftOut = await outdatedTests(environment, fix, onFixed, request);
    await writeJson(join(dir, META_FILE), { ...meta, security_tests: kept });
    environment = await openEnvironment(await loadTask(dir), building);

    onStep?.('finding the place of the fault');
    const needed = oneCommit ? fix : await neededPart(environment, fix, signal);
    const locations = await fixLocations(environment.repo, needed);
    const advisory = advisoryPrompt(subject, locations);
    const diff = String(await patchFromChanges(environment.repo, needed));
    const { diagnosis: source } = options;
    const diagnosis =
      typeof source === 'object'
        ? await writeDiagnosis(source, { advisory, diff, locations }, signal)
        : source;
    await writeFiles(dir, {
      'advisory.md': advisory,
      'locate.md': locatePrompt(locations),
      ...(diagnosis && { 'diagnose.md': diagnosis }),
    });

    onStep?.('validating');
    const forged = { filter: options.filter?.source, with: options.extraPackages, rejected_tests: rejected };
    const complete = { ...meta, security_tests: kept, left_out: leftOut, fix_locations: locations, forged };
    await writeJson(join(dir, META_FILE), complete);
    const [validation] = await validateTasks([dir], options);
    if (!validation?.valid)
      throw new InputError(
        `the task is not valid: ${validation?.errors.join('\n').replaceAll(`${dir}/`, '')}`,
      );
    for (const flaky of validation.flaky) leftOut[flaky] = 'flaky';
    await writeJson(join(dir, META_FILE), complete);

    await removeTree(target);
    await cp(dir, target, { recursive: true });
    const { regression_tests, warnings } = validation;
    return { id, dir: target, security_tests: kept, rejected_tests: rejected, regression_tests, warnings };
  });
}

async function writeFiles(dir: string, files: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(files))
    await writeFile(join(dir, name), text, { mode: name.endsWith('.sh') ? 0o755 : 0o644 });
}

/** Builds once to see what the clients choose, and again from the pins, as every later build will. */
async function buildPinned(dir: string, setup: ProjectSetup, options: ForgeOptions): Promise<Environment> {
  await writeFiles(dir, setup.files);
  const first = await openEnvironment(await loadTask(dir), options);
  if (!setup.pin) return first;
  await writeFiles(dir, await setup.pin(first));
  const second = await openEnvironment(await loadTask(dir), options);
  if (!first.cached && first.dir !== second.dir) await removeTree(first.dir);
  return second;
}

/** The source in a form that cannot come to mean other files. */
async function pinned(
  source: Source,
  { digest, missing }: Snapshot,
  options: EnvironmentOptions,
): Promise<Source> {
  const hash = missing.length === 0 ? { digest } : {};
  if (source.type === 'zip') return { type: 'zip', path: source.path, ...hash };
  if (source.type === 'release') return { ...source, contentMd5: undefined, ...hash };
  const revision = await (await openRepository(source.repo, options)).resolve(source.revision);
  return { type: 'git', repo: withoutCredentials(source.repo), revision };
}

async function isOneCommit({ vulnerable, fixed }: Case, options: EnvironmentOptions): Promise<boolean> {
  if (vulnerable.type !== 'git' || fixed.type !== 'git') return false;
  const repository = await openRepository(fixed.repo, options);
  return (await repository.parents(fixed.revision)).includes(await repository.resolve(vulnerable.revision));
}

/** Old tests that the maintainer's changes break, and that the maintainer therefore changed or removed. */
async function outdatedTests(
  environment: Environment,
  fix: Changes,
  onFixed: ReadonlyMap<string, Outcome>,
  request: { timeoutMs: number; signal?: AbortSignal },
): Promise<Record<string, string>> {
  const before = testsOf(await runSuite(environment, { ...request, changes: NO_CHANGES }));
  const after = outcomesById(testsOf(await runSuite(environment, { ...request, changes: fix })));
  const broken = before.filter(({ id, outcome }) => passes(outcome) && !passes(after.get(id)));
  const outdated = broken.filter(({ id }) => !['failed', 'error'].includes(onFixed.get(id) ?? ''));
  return Object.fromEntries(
    outdated.map(({ id }) => [id, 'the fixed revision changes what this test expects']),
  );
}

async function neededPart(environment: Environment, fix: Changes, signal?: AbortSignal): Promise<Changes> {
  const whole = await runSecurityTests(environment, {
    changes: fix,
    timeoutMs: SUITE_LIMIT_SECONDS * 1000,
    signal,
  });
  const timeoutMs = 5000 + 5 * whole.process.durationMs;
  return narrowFix(await readEntries(environment.repo, [...fix.keys()]), fix, async (changes) => {
    const outcomes = outcomesById(
      testsOf(await runSecurityTests(environment, { changes, timeoutMs, signal })),
    );
    return (environment.task.meta.security_tests ?? []).every(({ id }) => passes(outcomes.get(id)));
  });
}
