import { join } from 'node:path';
import type { TraceEvent, Usage } from '../../agents/index.js';
import type { Block } from '../../document/index.js';
import { type LocateResult, locateTrack, type RepositoryFeatures } from '../../locate/index.js';
import { type RepairFailure, type RepairResult, repairTrack } from '../../repair/index.js';
import { writeGrading, writePatch } from '../../repair/results/artifacts.js';
import { executeRun, type Track, type TrialContext, type TrialKey } from '../../runs/index.js';
import { fullCellText, type Table } from '../../tables/index.js';
import { scratch } from '../../testing/index.js';
import { buildReport, type Report, type ReportOptions, readSources, withFolders } from '../index.js';

interface TrialSketch {
  task: string;
  agent?: string;
  repeat?: number;
  project?: string;
  error?: string;
  cost?: number;
  events?: TraceEvent[];
}

export interface LocateSketch extends TrialSketch {
  phase?: 'a' | 'b';
  /** The label is `a.js`. */
  files?: string[];
  facts?: Partial<LocateResult['case']>;
  features?: Partial<RepositoryFeatures>;
  result?: Partial<LocateResult>;
}

export interface RepairSketch extends TrialSketch {
  prompt?: string;
  failure?: RepairFailure;
  diff?: string;
  testName?: string;
  testMessage?: string;
}

type RunOptions = { dir?: string; protocol?: string };

const FEATURES: RepositoryFeatures = {
  language: 'javascript',
  languages: 1,
  files: 10,
  source_files: 8,
  test_files: 1,
  folders: 2,
  bytes: 9000,
  source_bytes: 8000,
  median_source_bytes: 900,
  max_depth: 2,
  mean_depth: 1,
  concentration: 0.7,
};

export const EFFORT = {
  stop: 'finished',
  turns: 5,
  tool_calls: 5,
  tool_errors: 1,
  commands: 4,
  command_budget: 15,
  command_mix: { rg: 3, cat: 1 },
  agent_ms: 10,
} as const;

/** Stores sketched trials through the real engine. */
async function store<Sketch extends TrialSketch, Result>(
  { name, resultSchema }: Pick<Track<unknown, unknown, Result>, 'name' | 'resultSchema'>,
  sketches: Sketch[],
  { dir = join(scratch(), 'run'), protocol = 'vulntrial' }: RunOptions,
  variantOf: (sketch: Sketch) => string,
  resultOf: (sketch: Sketch, context: TrialContext) => Promise<Result>,
) {
  const keyOf = (sketch: Sketch): TrialKey => ({
    case: sketch.task,
    agent: sketch.agent ?? 'model',
    variant: variantOf(sketch),
    repeat: sketch.repeat ?? 1,
  });
  async function run({ input }: { input: Sketch }, context: TrialContext) {
    const usage: Usage = {
      input_tokens: 1000,
      cached_input_tokens: 0,
      output_tokens: 100,
      cost_usd: input.cost ?? 0,
    };
    for (const event of input.events ?? []) context.record(event);
    if (input.cost) context.record({ type: 'assistant', text: 'Done.', calls: [], usage });
    if (input.error) throw new Error(input.error);
    return resultOf(input, context);
  }
  await executeRun({
    track: { name, resultSchema, open: async () => ({ run }) },
    plan: {
      settings: {},
      pins: { protocol },
      trials: sketches.map((input) => ({ key: keyOf(input), input })),
    },
    outDir: dir,
  });
  return dir;
}

export function locateRun(sketches: LocateSketch[], options: RunOptions = {}) {
  return store(
    locateTrack,
    sketches,
    options,
    ({ phase = 'a' }) => phase,
    async ({
      task,
      project = `org/${task}`,
      phase = 'a',
      files = [],
      facts,
      features,
      result,
    }): Promise<LocateResult> => ({
      protocol: options.protocol ?? 'vulntrial',
      phase,
      case: { project, cwe: ['CWE-22'], ...facts },
      labels: ['a.js'],
      created_labels: [],
      answer: files.length > 0 ? 'files' : 'none',
      submitted: files,
      confined: true,
      setup_ms: 1,
      agent_ms: 1,
      snapshot: {
        digest: 'd',
        missing: [],
        largest: ['a.js', 'b.js', 'c.js'],
        features: { ...FEATURES, ...features },
      },
      ...result,
    }),
  );
}

export function repairRun(sketches: RepairSketch[], options: RunOptions = {}) {
  return store(
    repairTrack,
    sketches,
    options,
    ({ prompt = 'advisory' }) => prompt,
    async (
      { task, project = `org/${task}`, failure = null, diff = '', testName = 'test_escape', testMessage },
      context,
    ): Promise<RepairResult> => {
      const artifacts = await context.artifactsDir();
      const tests = [
        {
          kind: 'security',
          name: testName,
          message: testMessage,
          outcome: failure ? 'failed' : 'passed',
        } as const,
      ];
      await writeGrading(artifacts, { format: 1, tests, restored: [], notes: [] });
      await writePatch(artifacts, Buffer.from(diff));
      return {
        format: 1,
        solved: failure === null,
        failure,
        security: { passed: failure ? 0 : 1, total: 1 },
        regression: { passed: 0, total: 0 },
        tampering: [],
        files_changed: 1,
        stop: 'silent',
        turns: 4,
        agent_ms: 1,
        test_ms: 1,
        confined: true,
        project,
        cwe: ['CWE-22'],
        graded_by: 'tests',
      };
    },
  );
}

export const tasks = (count: number) => Array.from({ length: count }, (_, index) => `t${index + 1}`);

export function sourcesOf(...dirs: string[]) {
  return withFolders(dirs, {}, readSources);
}

export async function reportOf(dirs: string[], options?: ReportOptions) {
  return buildReport(await sourcesOf(...dirs), options);
}

export function blocksOf({ chapters }: Report, route: string): Block[] {
  const [chapter, page] = route.split('/');
  const found = chapters.find(({ id }) => id === chapter)?.pages.find(({ id }) => id === page);
  if (!found) throw new Error(`No page ${route}`);
  return found.blocks();
}

export function notesOf(report: Report, route: string) {
  return blocksOf(report, route).flatMap((block) => (block.type === 'note' ? block.text : []));
}

/** A table's rows as a reader sees them, by column. */
export function rowsOf(report: Report, route: string, id: string): Record<string, string>[] {
  const block = blocksOf(report, route).find((one) => one.type !== 'note' && one.id === id);
  const table = (block?.type === 'figure' ? block.data : block) as Table | undefined;
  if (!table) throw new Error(`No table ${id} on ${route}`);
  return table.rows.map((row) =>
    Object.fromEntries(table.columns.map((column, at) => [column.title, fullCellText(row[at], column)])),
  );
}
