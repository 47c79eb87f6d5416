import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { idInFile, repositoryPath } from '../reports/test-id.js';
import type { ReportFormat, TestOutcome, TestReport } from '../reports/test-result.js';

const testSchema = z.object({
  ancestorTitles: z.array(z.string()).default([]),
  title: z.string(),
  status: z.string(),
  failureMessages: z.array(z.string().nullable()).nullish(),
});
const reportSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().nullish(),
      assertionResults: z.array(testSchema),
    }),
  ),
});

const OUTCOMES: Record<string, TestOutcome> = { passed: 'passed', failed: 'failed' };

/** What `jest --json` and Vitest's JSON reporter write. An id is `FILE::group > test`. */
export const jestReport: ReportFormat = {
  name: "Jest's JSON",
  signature: /^\s*\{\s*"num\w+TestSuites"/,
  parse: parseJestReport,
};

function parseJestReport(text: string): TestReport {
  const files = reportSchema.parse(JSON.parse(text)).testResults;
  return {
    tests: files.flatMap(({ name, assertionResults }) =>
      assertionResults.map(({ ancestorTitles, title, status, failureMessages }) => ({
        id: idInFile(name, [...ancestorTitles.filter(Boolean), title].join(' > ')),
        outcome: OUTCOMES[status] ?? 'skipped',
        message: stripVTControlCharacters(failureMessages?.join('\n') ?? '') || undefined,
      })),
    ),
    loadErrors: files
      .filter(({ status, assertionResults }) => status === 'failed' && assertionResults.length === 0)
      .map(({ name, message }) => ({
        id: repositoryPath(name),
        message: stripVTControlCharacters(message ?? ''),
      })),
  };
}
