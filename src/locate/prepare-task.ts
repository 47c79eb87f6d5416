import {
  type Case,
  createdLabels,
  declaredHash,
  describeSource,
  type ListedTree,
  type SnapshotStore,
} from '../cases/index.js';
import { errorMessage, SetupError } from '../errors/index.js';
import { canonicalJson, memoizer } from '../host/index.js';
import type { FunctionLookup } from './functions/function-answer.js';
import { functionTask } from './functions/function-task.js';
import { largestOf } from './locators/baselines.js';
import type { Tree } from './locators/locator.js';
import { codeByRole, filesWithRoles, repositoryFeatures } from './repository-features.js';
import { labelsUnder, requireScorable } from './require-scorable.js';
import type { LocateResult, Phase } from './result.js';
import type { LocateSettings } from './settings.js';

/** One phase of one case, ready for any agent. */
export interface PreparedTask {
  tree: Tree;
  digest: string;
  /** Only where agents are asked for functions. */
  functions?: FunctionLookup;
  facts: Pick<LocateResult, 'phase' | 'case' | 'labels' | 'created_labels' | 'audited_labels' | 'snapshot'>;
}

/** What the phases of one case share. Each side is listed once, and the case is checked once. */
export interface OpenCase {
  item: Case;
  snapshots: SnapshotStore;
  settings: LocateSettings;
  check(): Promise<void>;
}

export function openCase(item: Case, store: SnapshotStore, settings: LocateSettings): OpenCase {
  const [listed, checked] = [memoizer<ListedTree>(), memoizer<void>()];
  const snapshots: SnapshotStore = {
    ...store,
    list: (source) => listed(canonicalJson(source), () => store.list(source)),
  };
  return {
    item,
    snapshots,
    settings,
    check: () => checked('', () => requireScorable(item, snapshots, settings)),
  };
}

export async function prepareTask(
  { item, snapshots, settings, check }: OpenCase,
  phase: Phase,
  notify: (message: string) => void,
): Promise<PreparedTask> {
  try {
    const source = phase === 'a' ? item.vulnerable : item.fixed;
    const snapshot = await snapshots.list(source);
    if (snapshot.escapingLinks.length > 0) {
      const links = snapshot.escapingLinks.slice(0, 5).join(', ');
      notify(
        `${item.origin}: symlinks that point outside the tree of ${describeSource(source)} are left out: ${links}`,
      );
    }
    if (snapshot.missing.length > 0 && declaredHash(source)) {
      notify(
        `${item.origin}: the declared hash cannot be checked, as the clone lacks ${snapshot.missing.length} files`,
      );
    }
    // A worker has only the trees that it was sent, and its coordinator has checked the case.
    if (!('supplier' in settings.sources)) await check();
    const labels = phase === 'a' ? await labelsUnder(settings, item, snapshots) : (item.files ?? []);
    const files = filesWithRoles(snapshot.files);
    const code = codeByRole(files);
    const { project, cwe, ecosystem, severity, year } = item;
    const task: PreparedTask = {
      tree: {
        dir: snapshot.dir,
        files,
        read: async (path) => (await snapshot.read(path)) as Buffer,
        shownDir: () => snapshots.plainCopy(snapshot),
      },
      digest: snapshot.digest,
      facts: {
        phase,
        case: { project, cwe, ecosystem, severity, year },
        labels,
        created_labels: phase === 'a' ? createdLabels(labels, snapshot) : [],
        audited_labels: item.auditedFiles,
        snapshot: {
          digest: snapshot.digest,
          missing: snapshot.missing,
          largest: largestOf(code.get('source') ?? []),
          features: repositoryFeatures(files, code),
        },
      },
    };
    return settings.granularity === 'function' ? await functionTask(task, item, snapshots) : task;
  } catch (error) {
    // The error keeps its kind, by which the engine knows whether to stop the run.
    // Both phases may have waited for one download, and so share its error.
    if (error instanceof Error && !(error instanceof SetupError) && !error.message.startsWith(item.origin))
      error.message = `${item.origin}: ${errorMessage(error)}`;
    throw error;
  }
}
