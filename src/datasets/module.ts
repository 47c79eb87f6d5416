import type { TrackModule } from '../track-module/index.js';
import { EVALUATION_FILE } from './evaluate/evaluation-file.js';
import type { EvaluationSource } from './report/index.js';

export const detectorsModule: TrackModule<EvaluationSource> = {
  name: 'detectors',
  markerFile: EVALUATION_FILE,
  metrics: {},
  async summarize(dir, source) {
    const { readEvaluation } = await import('./evaluate/evaluation-format.js');
    const { formatEvaluation } = await import('./evaluate/format-evaluation.js');
    const document = source?.evaluation ?? (await readEvaluation(dir));
    return { document, text: formatEvaluation(document) };
  },
  loadReport: async () => (await import('./report/index.js')).detectorsReport,
  loadShipping: null,
  upstream: null,
};
