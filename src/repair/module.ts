import type { RunSource } from '../document/index.js';
import type { TrackModule } from '../track-module/index.js';
import type { RepairResult } from './results/result.js';

export const repairModule: TrackModule<RunSource<RepairResult>> = {
  name: 'repair',
  markerFile: null,
  metrics: { solve_rate: 'Solve rate' },
  async summarize(dir, source) {
    const { summarizeRepair, summarizeRepairRun } = await import('./results/summary.js');
    const { formatRepairSummary } = await import('./results/format-summary.js');
    const document = source ? summarizeRepairRun(source.run) : await summarizeRepair(dir);
    return { document, text: formatRepairSummary(document) };
  },
  loadReport: async () => (await import('./report/index.js')).repairReport,
  loadShipping: async () => (await import('./shipping/shipping.js')).repairShipping,
  upstream: {
    name: 'cve-bench',
    harness: 'CVE-Bench',
    holdsResults: async (dir) => (await import('./results/import-cve-bench.js')).holdsCveBenchResults(dir),
    async importResults(paths, runDir) {
      const { importCveBench } = await import('./results/import-cve-bench.js');
      return { imported: await importCveBench(paths, runDir), warnings: [] };
    },
    exportResults: async (runDir, outDir) =>
      (await import('./results/export-cve-bench.js')).exportCveBench(runDir, outDir),
  },
};
