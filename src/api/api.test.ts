import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath, programOutput, runProgram } from '../host/index.js';
import { scratch } from '../testing/index.js';

// A name that is released stays. Add one here only if it is meant to be kept.
const BY_PATH = {
  audit: `REVEALING_PURPOSES adjudicate attemptSchema auditTrack decideAudit evidenceMapSchema exportPackage
    formatAuditSummary historySchema instanceLineSchema loadInstances openAudit outcomeLineSchema partListSchema planAudit
    planSchema rationaleSchema readInstanceView releaseIndexSchema replayPackage runAudit storedBindingSchema
    storedVerdictSchema summarizeAudit triageAudit tryPlan verifyPackage witnessSchema`,
  cases: 'applyCacheLimit caseFromLine caseLabels importAdvisories loadCases openSnapshots pruneCache',
  datasets: `agreeOnLabels correctDatasets datasetConflicts datasetStats evaluateDetectors evaluationSchema
    ledgerRowSchema readEvaluation releaseSchema sampleForReview scoreReview writeInstances`,
  errors: 'InputError SetupError StopRunError',
  locate:
    'fileScores formatLocateSummary formatScan locateTrack planLocate runLocate scan summarizeLocate toSarif',
  'locate/ranker': 'openRanker',
  repair: `buildTasks findTasks forgeTask formatRepairSummary planRepair readRepairDetails repairGradingSchema
    repairResultSchema repairTrack runRepair summarizeRepair taskMetaSchema validateTasks`,
  runs: 'executeRun readRun readTrace',
  sandbox: 'selectBackend',
};
const MAIN_ONLY = 'buildReport compareRuns parseAgentSpec readSources serveReport writeHtml';

const names = (...lists) => lists.join(' ').split(/\s+/).sort();

test('the package exports these paths and names, and no others', async () => {
  const expected = {
    '.': names(MAIN_ONLY, ...Object.values(BY_PATH)),
    ...Object.fromEntries(Object.entries(BY_PATH).map(([path, list]) => [`./${path}`, names(list)])),
  };
  const { exports } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  const paths = Object.keys(exports).filter((path) => path !== './package.json');
  // Node resolves the package's own name as it does for a user.
  const script = `const found = {};
    for (const path of ${JSON.stringify(paths)}) found[path] = Object.keys(await import('vulntrial' + path.slice(1)));
    console.log(JSON.stringify(found));`;
  const args = ['--input-type=module', '--eval', script];
  expect(JSON.parse(await programOutput(process.execPath, args, { cwd: packagePath() }))).toEqual(expected);
});

test('lint names each import that does not point down', async () => {
  const dir = scratch({
    'audit/down.ts': "import { a } from '../host/index.js';\nimport { b } from './beside.js';",
    'repair/across.ts': "export { a } from '../audit/index.js';",
    'host/deep/up.ts': "await import('../../tracks.js');",
    'host/up.test.ts': "import '../cli/main.js';",
    'unplaced/a.ts': '',
  });
  const { exitCode, stderr } = await runProgram(process.execPath, [
    packagePath('scripts/check-imports.mjs'),
    dir,
  ]);
  expect(exitCode).toBe(1);
  expect(stderr.match(/\w+\.ts/g).sort()).toEqual(['a.ts', 'across.ts', 'up.ts']);
});
