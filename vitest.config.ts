import { defineConfig } from 'vitest/config';

const shared = { setupFiles: ['src/testing/setup.ts'], testTimeout: 180_000, hookTimeout: 300_000 };

/** A part of the quick suite that needs no root, sandbox, server or program but git. */
const FAST = [
  '{agents,api,cases,code,cwe,host,report,runs,scan,tables}/*',
  'agents/models/{antares-format,keys,settings,tool-loop}',
  'audit/source/changes',
  'cases/{fix,git}/*',
  'datasets/corpus/corpus',
  'ecosystems/reports/*',
  'fleet/worker-policy',
  'locate/{scoring,report}/*',
  'ranker/{knowledge,model,scan}/*',
  'repair/{patches,results}/*',
  'stats/{sign-flip,stats}',
].map((pattern) => `src/${pattern}.test.ts`);

export default defineConfig({
  test: {
    globalSetup: ['src/testing/build-once.ts'],
    // Most tests wait on child processes, so a second worker pays even on two cores.
    maxWorkers: '100%',
    projects: [
      { test: { ...shared, name: 'fast', include: FAST, exclude: ['**/*.slow.test.ts'] } },
      { test: { ...shared, name: 'quick', include: ['src/**/*.test.ts'], exclude: ['**/*.slow.test.ts'] } },
      { test: { ...shared, name: 'slow', include: ['src/**/*.slow.test.ts'], testTimeout: 1_800_000 } },
    ],
  },
});
