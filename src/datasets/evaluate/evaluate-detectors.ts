import { join, resolve } from 'node:path';
import { InputError } from '../../errors/index.js';
import { EVALUATION_FORMAT } from '../../formats/index.js';
import { writeJson } from '../../host/index.js';
import { type CorpusOptions, openCorpus } from '../corpus/corpus.js';
import { indexRows } from '../corpus/index-rows.js';
import { findLeakage } from '../describe/leakage.js';
import { type Database, type DatasetProgress, withDatabase } from '../tables/database.js';
import { commandProgram } from './command-program.js';
import { detectorData, writeDetectorData } from './detector-data.js';
import { type DetectorSpec, isProgram, parseDetectorSpec } from './detector-spec.js';
import { EVALUATION_FILE } from './evaluation-file.js';
import type { Evaluation } from './evaluation-format.js';
import { assertEvaluationReplaceable } from './evaluation-output.js';
import { methodProgram } from './neural/method-program.js';
import { methodNamed } from './neural/methods.js';
import { prepareMethods } from './neural/prepare-methods.js';
import type { DetectorPython } from './neural/python-environment.js';
import { readScores, type ScoredRun } from './read-scores.js';
import { runDetectorProgram } from './run-detector-program.js';
import { runTokenDetector } from './run-token-detector.js';
import { scoreSettings, type ThresholdRule } from './score-settings.js';
import { buildStudy, type Item, itemsIn, type Study, type TestLabels, testPairs } from './study.js';
import { summarizeDetectors, type TestedDetector } from './summarize-detectors.js';

export interface EvaluateOptions extends CorpusOptions {
  /** The folder that `correctDatasets` wrote from these files. Without it there is only O/O. */
  corrected?: string;
  /** Default `tokens`. */
  detectors?: readonly string[];
  /** How many times each detector is trained on each set of labels. Default 3. */
  seeds?: number;
  /** Default `validation`: the threshold with the best F1 on the validation rows. LineVul's is 0.5. */
  threshold?: ThresholdRule;
  /** By a detector's name. */
  thresholds?: Readonly<Record<string, ThresholdRule>>;
  reselectThreshold?: boolean;
  splits?: Study['splits'];
  /** Default 1000. */
  resamples?: number;
  /** Gets `evaluation.json`, and each program's data, models, logs and scores. */
  out?: string;
  /** Trains programs again although `out` holds their models. */
  retrain?: boolean;
  /** A Python with PyTorch, Transformers and PyTorch Geometric. By default they are installed into the cache. */
  python?: string;
}

interface Bench {
  database: Database;
  study: Study;
  dir: string;
  warnings: string[];
  /** Runs the paper's methods, once they are prepared. */
  python?: DetectorPython;
}

export async function evaluateDetectors(options: EvaluateOptions): Promise<Evaluation> {
  const { out, resamples = 1000, reselectThreshold = false } = options;
  const specs = parseDetectors(options);
  const thresholds = new Map(Object.entries(options.thresholds ?? {}));
  if (out !== undefined) await assertEvaluationReplaceable(out, specs);
  return withDatabase(options, async (database) => {
    const corpus = await openCorpus(database, options);
    const index = await indexRows(corpus);
    const study = await buildStudy(index, options);
    const trains = specs.some(({ type }) => type !== 'scores');
    assertEnoughRows(study, trains);
    const keep = out !== undefined && specs.some(isProgram);
    const bench: Bench = {
      database,
      study,
      dir: keep ? resolve(out) : database.tempPath(),
      warnings: leakageWarnings(study),
    };
    if (trains) await writeDetectorData(corpus, index, study, bench.dir);
    const methods = specs.flatMap((spec) => (spec.type === 'method' ? [spec.method] : []));
    if (methods.length > 0) {
      const { report } = database;
      if (!keep) report({ stage: 'without --out, no model is kept and no training resumes', notable: true });
      const { trainings } = study;
      bench.python = await prepareMethods({
        methods,
        trainings,
        dir: bench.dir,
        python: options.python,
        report,
      });
    }

    const { units, unitOf } = commitUnits(study);
    const tested = new Map<DetectorSpec, TestedDetector>();
    // Files come first, so that a fault in one shows before hours of training.
    for (const spec of specs.toSorted((a, b) => Number(b.type === 'scores') - Number(a.type === 'scores'))) {
      const { name, text } = spec;
      const threshold = thresholds.get(name) ?? options.threshold ?? defaultThreshold(spec);
      const runs = await runsOf(spec, bench, options);
      const rules = { name, threshold, reselectThreshold, unitOf };
      const { settings, unscored } = scoreSettings(study, runs, rules);
      if (unscored > 0)
        bench.warnings.push(
          `${name} has no score for ${unscored} test rows, so its figures are of the others.`,
        );
      tested.set(spec, { name, spec: text, threshold, unscored, settings });
    }
    database.report({ stage: 'resampling' });
    const testLabels: TestLabels[] = study.trainings.includes('C') ? ['O', 'C', 'E'] : ['O'];
    const evaluation: Evaluation = {
      format: EVALUATION_FORMAT,
      datasets: [...new Set(study.items.map(({ dataset }) => dataset))],
      splits: study.splits,
      resamples,
      reselect_threshold: reselectThreshold,
      test_sets: testLabels.map((labels) => describeTestSet(study, labels)),
      ...summarizeDetectors(
        specs.map((spec) => tested.get(spec) as TestedDetector),
        { units, resamples },
      ),
      warnings: bench.warnings,
    };
    if (out !== undefined) await writeJson(join(out, EVALUATION_FILE), evaluation);
    return evaluation;
  });
}

function parseDetectors({ detectors = ['tokens'], thresholds = {} }: EvaluateOptions): DetectorSpec[] {
  const specs = detectors.map(parseDetectorSpec);
  const names = specs.map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated)
    throw new InputError(`Two detectors are called ${repeated}. Name each, as in NAME=command:COMMAND.`);
  const unknown = Object.keys(thresholds).find((name) => !names.includes(name));
  if (unknown)
    throw new InputError(`--threshold names ${unknown}, but the detectors are: ${names.join(', ')}.`);
  return specs;
}

function defaultThreshold(spec: DetectorSpec): ThresholdRule {
  return (spec.type === 'method' ? methodNamed(spec.method).threshold : undefined) ?? 'validation';
}

async function runsOf(
  spec: DetectorSpec,
  { database, study, dir, warnings, python }: Bench,
  { seeds = 3, retrain = false }: EvaluateOptions,
): Promise<ScoredRun[]> {
  if (spec.type === 'scores') {
    const { runs, unknown } = await readScores(database, spec.path, study);
    if (unknown > 0) warnings.push(`${unknown} scores of ${spec.name} are for ids that no row has.`);
    return runs;
  }
  const runs: ScoredRun[] = [];
  for (const training of study.trainings) {
    for (let seed = 1; seed <= seeds; seed++) {
      const run = `${spec.name} on ${training}, seed ${seed}`;
      database.report({ stage: `running ${run}`, notable: isProgram(spec) });
      const data = detectorData(dir, training);
      if (spec.type === 'tokens') {
        runs.push({ training, seed, scores: await runTokenDetector(study, data, { training, seed }) });
        continue;
      }
      const runDir = join(dir, 'detectors', spec.name, `${training}-seed-${seed}`);
      const report = (progress: DatasetProgress): void =>
        database.report({ ...progress, stage: `${run}: ${progress.stage}` });
      const program =
        spec.type === 'command'
          ? await commandProgram(spec.command)
          : methodProgram(spec, python as DetectorPython, report);
      const { scores, reused } = await runDetectorProgram(program, { data, seed, dir: runDir, retrain });
      if (reused)
        database.report({ stage: `reused the model of ${run}; --retrain trains it again`, notable: true });
      const read = await readScores(database, scores, study);
      runs.push({ training, seed, scores: (read.runs[0] as ScoredRun).scores });
    }
  }
  return runs;
}

function assertEnoughRows(study: Study, trains: boolean): void {
  for (const labels of study.trainings) {
    const view = labels === 'O' ? 'original' : 'corrected';
    if (itemsIn(study, labels, 'test').length === 0)
      throw new InputError(`The ${view} data has no test rows.`);
    const classes = new Set(itemsIn(study, labels, 'train').map((item) => item.labels[labels]));
    if (trains && classes.size < 2) {
      throw new InputError(
        `A detector cannot be trained: the ${view} training rows do not have both labels.`,
      );
    }
  }
}

/** Functions of one commit are alike and share their labels' faults, so they are resampled together. */
function commitUnits(study: Study): { units: number; unitOf(item: Item): number } {
  const clusterOf = ({ row }: Item): string => row.commit ?? row.normalSha1 ?? row.sha256;
  const clusters = [...new Set(itemsIn(study, 'O', 'test').map(clusterOf))].sort();
  const indexes = new Map(clusters.map((cluster, index) => [cluster, index]));
  return { units: clusters.length, unitOf: (item) => indexes.get(clusterOf(item)) as number };
}

function describeTestSet(study: Study, labels: TestLabels): Evaluation['test_sets'][number] {
  const items = itemsIn(study, labels, 'test');
  const [rows, vulnerable] = [items.length, items.filter((item) => item.labels[labels] === 1).length];
  return {
    labels,
    rows,
    vulnerable,
    pairs: testPairs(study, labels).length,
    always_vulnerable_f1: (2 * vulnerable) / (rows + vulnerable),
    majority_accuracy: Math.max(vulnerable, rows - vulnerable) / rows,
  };
}

function leakageWarnings({ items }: Study): string[] {
  const splits = new Map(items.map(({ row, split }) => [row, split]));
  const leak = findLeakage([...splits.keys()], (row) => splits.get(row)).find(
    ({ splits: [a, b] }) => a === 'train' && b === 'test',
  );
  if (!leak?.rows_with_seen_body) return [];
  const seen = `${leak.rows_with_seen_body} of ${leak.rows}`;
  return [`${seen} test rows have a body that is also in the training split.`];
}
