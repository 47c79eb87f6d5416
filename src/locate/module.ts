import type { RunSource } from '../document/index.js';
import { InputError } from '../errors/index.js';
import type { TrackModule } from '../track-module/index.js';
import { inTermsOf } from './functions/wording.js';
import type { LocateReportOptions } from './report/locate-chapters.js';
import type { LocateResult } from './result.js';

export const locateModule: TrackModule<RunSource<LocateResult>, LocateReportOptions> = {
  name: 'locate',
  markerFile: null,
  metrics: {
    file_f1: 'File F1',
    true_negative_rate: 'True negative rate',
    function_f1: 'Function F1',
    function_true_negative_rate: 'True negative rate, on functions',
  },
  async summarize(dir, source) {
    const { summarizeLocate, summarizeLocateRun } = await import('./scoring/summarize.js');
    const { formatLocateSummary } = await import('./scoring/format-summary.js');
    const document = source ? summarizeLocateRun(source.run) : await summarizeLocate(dir);
    return { document: inTermsOf(document.protocol, document), text: formatLocateSummary(document) };
  },
  loadReport: async () => (await import('./report/index.js')).locateReport,
  loadShipping: async () => (await import('./shipping.js')).locateShipping,
  upstream: {
    name: 'vloc',
    harness: 'VLoc Bench',
    holdsResults: async (dir) => (await import('./upstream/import-vloc.js')).holdsVlocResults(dir),
    importResults: async ([dir], runDir, options) =>
      (await import('./upstream/import-vloc.js')).importVloc(dir, runDir, options),
    exportResults: async (runDir, outDir) =>
      (await import('./upstream/export-vloc.js')).exportVloc(runDir, outDir),
  },
  checkReportOptions(sources, { published, cutoffs }) {
    if (sources.length === 0 && (published || cutoffs))
      throw new InputError(
        'Published scores and cut-offs are for locate runs, and none of these folders holds one.',
      );
    const agents = new Set(sources.flatMap(({ run }) => run.manifest.planned.map(({ agent }) => agent)));
    const unknown = Object.keys(cutoffs ?? {}).find((name) => name !== '*' && !agents.has(name));
    if (unknown !== undefined)
      throw new InputError(
        `A cut-off names the agent ${unknown}, but the agents are: ${[...agents].join(', ')}`,
      );
  },
};
