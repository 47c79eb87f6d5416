import { cacheGraphs } from '../../graphs/cache-graphs.js';
import type { DatasetProgress } from '../../tables/database.js';
import { detectorData, functionsIn } from '../detector-data.js';
import type { Training } from '../study.js';
import { type MethodName, methodNamed } from './methods.js';
import { type DetectorPython, detectorPython } from './python-environment.js';

interface Preparation {
  methods: readonly MethodName[];
  trainings: readonly Training[];
  /** Holds the detectors' data. */
  dir: string;
  python: string | undefined;
  report(progress: DatasetProgress): void;
}

/**
 * Installs and builds all that the methods need, so that what is missing shows before hours of training.
 * Returns the Python that runs them.
 */
export async function prepareMethods({
  methods,
  trainings,
  dir,
  python: own,
  report,
}: Preparation): Promise<DetectorPython> {
  const python = await detectorPython(own, (stage) => report({ stage, notable: true }));
  async function* bodies(): AsyncGenerator<string> {
    const paths = [
      ...trainings.map((labels) => detectorData(dir, labels).train),
      detectorData(dir, 'O').predict,
    ];
    for (const path of paths) for await (const { func } of functionsIn(path)) yield func;
  }
  if (methods.some((method) => methodNamed(method).reads === 'graphs')) await cacheGraphs(bodies(), report);
  return python;
}
