import { gradeChanges } from '../grading/grade.js';
import { type PreparedTask, prepareTask } from '../grading/prepared-task.js';
import type { FileEntry } from '../patches/changes.js';
import { openEpisode } from '../run-trial.js';
import { loadTask } from '../tasks/load-task.js';

export async function prepare(dir: string, options: Parameters<typeof prepareTask>[1] = {}) {
  return prepareTask(await loadTask(dir), { baselineRuns: 1, ...options });
}

/** Text by path, as a trial's changes; `null` deletes the path. */
export function changesOf(files: Record<string, string | null>) {
  const entry = (text: string): FileEntry => ({ mode: 'file', content: Buffer.from(text) });
  return new Map(Object.entries(files).map(([path, text]) => [path, text === null ? null : entry(text)]));
}

const WORK = { stop: 'silent', turns: 1, agent_ms: 0, confined: true } as const;

export function grade(prepared: PreparedTask, files: Record<string, string | null>) {
  return gradeChanges(prepared, changesOf(files), WORK);
}

/** A trial's tools, called with no model between. */
export function toolsOf(prepared: PreparedTask) {
  const { episode, tree } = openEpisode({ prepared, prompt: '', maxTurns: 1 }, new AbortController().signal);
  async function call(name: string, input: unknown = {}) {
    const tool = episode.tools.find((each) => each.name === name);
    if (!tool) throw new Error(`no tool ${name}`);
    return tool.run(tool.schema.parse(input));
  }
  return { call, tree, grade: () => gradeChanges(prepared, tree.changes, WORK) };
}
