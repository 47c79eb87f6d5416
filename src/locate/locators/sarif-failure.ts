import { languageOf, pathRole } from '../../code/index.js';
import type { SarifLog, SarifRun } from './sarif-log.js';
import { artifactPath, treePathFinder } from './sarif-paths.js';

/** SpotBugs calls a run unsuccessful whenever a dependency is not on its class path. */
const HARMLESS = ['spotbugs-missing-classes'];
/** SpotBugs's words for one class or method that it could not finish. */
const ONE_CLASS = /^(Exception|Error) (analyzing|scanning|processing)\b/;

export interface AnalyserRun {
  exitCode: number;
  /** Where the analyser found the tree, and the tree's files. */
  root: string;
  paths: readonly string[];
}

interface Complaint {
  text: string;
  /** `files` and `harmless` leave the rest of the analysis standing. */
  scope: 'run' | 'files' | 'harmless';
  files: string[];
}

/**
 * Why a log is no answer, if it is none. An analyser that did not work finds nothing, which would
 * pass for a true negative. Trouble with a few files is no failure: every large tree has some.
 */
export function sarifFailure(log: SarifLog, analyser: AnalyserRun): string | undefined {
  if (log.runs.length === 0) return 'its log holds no run';
  const sources = analyser.paths.filter((path) => pathRole(path) === 'source');
  let explainsExit = false;
  for (const run of log.runs) {
    const invocations = [...run.invocations, ...log.invocations];
    const complaints = complaintsOf({ ...run, invocations }, analyser);
    const general = complaints.find(({ scope }) => scope === 'run');
    const unsuccessful = invocations.some(({ executionSuccessful }) => executionSuccessful === false);
    const hasResults = (run.results ?? []).length > 0;
    if (general && (unsuccessful || !hasResults)) return general.text;
    if (unsuccessful && complaints.length === 0) return 'its log gives no cause';

    const unread = new Set(complaints.flatMap(({ files }) => files));
    const lost = sources.filter((path) => unread.has(path)).length;
    if (lost > sources.length / 2)
      return `it could not read ${lost} of ${sources.length} source files (${complaints[0]?.text})`;
    explainsExit ||= hasResults || complaints.length > 0;
  }
  // Many analysers exit with 1 when they have findings, so the exit code counts only where nothing explains it.
  return analyser.exitCode !== 0 && !explainsExit
    ? `it exited with ${analyser.exitCode} and has no result`
    : undefined;
}

function complaintsOf(run: SarifRun, { root, paths }: AnalyserRun): Complaint[] {
  const inTree = treePathFinder(paths);
  const known = new Set(paths);
  return run.invocations
    .flatMap((call) => [...call.toolExecutionNotifications, ...call.toolConfigurationNotifications])
    .filter(({ level }) => level === 'error')
    .map(({ descriptor, message = '', locations }): Complaint => {
      const text = message.split('\n')[0] || (descriptor?.id ?? 'an error');
      if (HARMLESS.includes(descriptor?.id ?? '') || ONE_CLASS.test(text))
        return { text, scope: 'harmless', files: [] };
      const located = locations.flatMap(
        ({ physicalLocation }) =>
          inTree(artifactPath(physicalLocation.artifactLocation, run, root) ?? '') ?? [],
      );
      // Semgrep names the file in the message alone.
      const words = text.replaceAll(`${root}/`, '').split(/[\s:'"`]+/);
      const files = [...located, ...words.filter((word) => known.has(word))].filter(
        (path) => languageOf(path) !== undefined && pathRole(path) !== 'config',
      );
      return { text, scope: files.length > 0 ? 'files' : 'run', files };
    });
}
