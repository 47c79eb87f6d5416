import pLimit from 'p-limit';
import type { SnapshotOptions } from '../../cases/index.js';
import { languageOf, pathRoles } from '../../code/index.js';
import { errorMessage, SetupError } from '../../errors/index.js';
import { redact, withoutCredentials } from '../../host/index.js';
import { groupBy, sum } from '../../stats/index.js';
import { inputsOf } from '../controllers/detect-recipes.js';
import type { Binding } from '../model/binding.js';
import { bindFix } from '../source/bind-fix.js';
import { isKernelCode } from '../source/file-roles.js';
import { openTarget, projectOf } from '../source/open-target.js';
import { type AuditRequest, type AuditTargets, requestsFrom } from '../source/requests.js';
import { buildSystemOf } from './build-system.js';
import { type Estimate, Estimator, paceOf } from './estimate.js';

const COMMITS_AT_ONCE = 4;

export interface TriageOptions extends AuditTargets {
  source?: SnapshotOptions;
  /** An earlier audit's folder, whose time for a commit replaces the published one. */
  like?: string;
}

interface Sorting {
  language: string | null;
  build: string | null;
  /** `commit`: the fix brings a test or an input. `project`: the project has other tests. */
  tests: 'commit' | 'project' | 'none' | null;
  kernel: boolean;
}

export interface TriagedInstance extends Sorting {
  dataset: string;
  instance: string;
  project: string;
  fix_sha: string;
  file: string | null;
  function: string | null;
  /** What keeps a run from measuring it, or null. */
  barrier: string | null;
}

export interface Triage {
  instances: TriagedInstance[];
  /** The largest first. */
  groups: (Sorting & { runnable: boolean; instances: number; commits: number })[];
  estimate: Estimate;
}

/** What an audit would meet. It builds nothing, runs nothing, and reads a repository's trees from git's objects. */
export async function triageAudit(
  options: TriageOptions,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?(done: number, total: number): void } = {},
): Promise<Triage> {
  const pace = await paceOf(options.like);
  const requests = await requestsFrom(options, options.source);
  const estimator = new Estimator();
  let done = 0;
  const perCommit = await pLimit(COMMITS_AT_ONCE).map(requests, async (request) => {
    signal?.throwIfAborted();
    const instances = await triageFix(request, estimator, options.source).catch((error: unknown) => {
      if (error instanceof SetupError) throw error;
      return unread(request, error);
    });
    onProgress?.(++done, requests.length);
    return instances;
  });
  const instances = perCommit.flat();
  return { instances, groups: groupsOf(instances), estimate: estimator.estimate(pace) };
}

async function triageFix(
  request: AuditRequest,
  estimator: Estimator,
  source?: SnapshotOptions,
): Promise<TriagedInstance[]> {
  const target = await openTarget(request, source);
  const { binding, sources } = await bindFix(target, request);
  const { files, missing } = await target.fix.before.list();
  const paths = [...files.map(({ path }) => path), ...missing];
  if (binding.labels.some(({ barrier }) => !barrier)) {
    const changedBytes = sum(sources.map(({ content }) => content.length));
    estimator.add(files, { labels: binding.labels.length, changedBytes });
  }
  const tests = testsOf(binding, paths);
  return binding.labels.map(({ dataset, instance, file, function: name, barrier }) => {
    const text = sources.find(({ path }) => path === file)?.content.toString() ?? '';
    return {
      dataset,
      instance,
      project: binding.project,
      fix_sha: binding.fix_sha,
      file: file ?? null,
      function: name ?? null,
      language: languageOf(file ?? '') ?? null,
      build: buildSystemOf(file ?? '', paths),
      tests,
      kernel: isKernelCode(file ?? '', text, paths.includes('Kbuild')),
      barrier: barrier ?? null,
    };
  });
}

function testsOf(binding: Binding, paths: string[]): Sorting['tests'] {
  const roleOf = pathRoles({ files: paths });
  const brought = binding.files.filter(({ role, status }) => role === 'test' && status !== 'deleted');
  // Release notes and manuals also go to both sides, and are no test.
  const isInput = ({ path, status }: Binding['files'][number]): boolean =>
    roleOf(path) === 'test' || (status === 'added' && inputsOf(binding).includes(path));
  if (brought.some((file) => languageOf(file.path) !== undefined || isInput(file))) return 'commit';
  return paths.some((path) => roleOf(path) === 'test') ? 'project' : 'none';
}

/** One commit that cannot be read does not stop the survey of thousands. */
function unread(request: AuditRequest, error: unknown): TriagedInstance[] {
  const [project, fix_sha] =
    'case' in request
      ? [request.case.project, request.case.id]
      : [projectOf(withoutCredentials(request.repo)), request.fix];
  return (request.labels ?? [{ dataset: project, instance: fix_sha }]).map((label) => ({
    dataset: label.dataset,
    instance: label.instance,
    project,
    fix_sha,
    file: label.file ?? null,
    function: label.function ?? null,
    language: languageOf(label.file ?? '') ?? null,
    build: null,
    tests: null,
    kernel: false,
    barrier: `the historical source: ${redact(errorMessage(error))}`,
  }));
}

function groupsOf(instances: TriagedInstance[]): Triage['groups'] {
  const sortingOf = ({ language, build, tests, kernel, barrier }: TriagedInstance) =>
    ({ language, build, tests, kernel, runnable: barrier === null }) as const;
  const groups = [...groupBy(instances, (one) => JSON.stringify(sortingOf(one))).values()].map((members) => ({
    ...sortingOf(members[0] as TriagedInstance),
    instances: members.length,
    commits: new Set(members.map(({ project, fix_sha }) => `${project} ${fix_sha}`)).size,
  }));
  return groups.sort((a, b) => b.instances - a.instances);
}
