import { delimiter } from 'node:path';
import { z } from 'zod';
import { cacheDir, canonicalJson, packagePath, parseJson, sha256 } from '../../../host/index.js';
import { graphsDir } from '../../graphs/cache-graphs.js';
import type { DatasetProgress } from '../../tables/database.js';
import type { DetectorProgram } from '../run-detector-program.js';
import type { MethodName, MethodSettings } from './methods.js';
import type { DetectorPython } from './python-environment.js';

/** Raise it when the same settings would train another model. Other edits must not cost users their models. */
const NETWORKS_VERSION = '1';

const PROGRESS_PREFIX = 'progress ';
const progressSchema = z.object({
  stage: z.string(),
  fraction: z.number().optional(),
  notable: z.boolean().optional(),
});

/** One of the paper's detectors as a program with `train` and `predict`, like any that a user brings. */
export function methodProgram(
  { method, settings }: { method: MethodName; settings: MethodSettings },
  python: DetectorPython,
  report: (progress: DatasetProgress) => void,
): DetectorProgram {
  const options = ['--settings', canonicalJson(settings), '--graphs', graphsDir()];
  // A cluster's modules provide their packages through PYTHONPATH, but it would override our pins.
  const inheritedPath = python.isPinned ? undefined : process.env.PYTHONPATH;
  return {
    label: method,
    identity: `${method} ${canonicalJson(settings)}`,
    digest: NETWORKS_VERSION,
    // -P keeps the working folder's files from being imported in place of a package.
    argv: [python.path, '-P', '-m', 'vulntrial_detectors', method, ...options],
    env: {
      PYTHONPATH: [packagePath('assets', 'detectors'), inheritedPath].filter(Boolean).join(delimiter),
      // Many container images forbid bytecode, and every start would then compile PyTorch again.
      PYTHONDONTWRITEBYTECODE: '',
      PYTHONPYCACHEPREFIX: cacheDir('detectors', sha256('bytecode').slice(0, 16)),
      // CUDA's matrix products repeat only with a workspace of a fixed size.
      CUBLAS_WORKSPACE_CONFIG: ':4096:8',
    },
    resumes: true,
    onLine(line) {
      if (line.startsWith(PROGRESS_PREFIX))
        report(parseJson(progressSchema, line.slice(PROGRESS_PREFIX.length), `the progress of ${method}`));
    },
  };
}
