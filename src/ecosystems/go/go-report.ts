import { z } from 'zod';
import { jsonLines } from '../../host/index.js';
import type { TestOutcome, TestReport, TestResult } from '../reports/test-result.js';

const eventSchema = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  ImportPath: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
});

const OUTCOMES = new Map<string, TestOutcome>([
  ['pass', 'passed'],
  ['fail', 'failed'],
  ['skip', 'skipped'],
]);

/** The events of `go test -json`. An id is `PACKAGE::Test/subtest`. */
export function parseGoReport(text: string): TestReport {
  const tests: TestResult[] = [];
  const running = new Set<string>();
  const output = new Map<string, string>();
  const unbuilt = new Set<string>();
  const begun = new Set<string>();
  // The go command writes some of its own errors between the events.
  for (const event of jsonLines(eventSchema, text)) {
    const unit = event.Package ?? event.ImportPath?.split(' ')[0] ?? '';
    const id = event.Test === undefined ? unit : `${unit}::${event.Test}`;
    if (event.Output) output.set(id, (output.get(id) ?? '') + event.Output);
    if (event.Action === 'build-fail') unbuilt.add(id);
    // A package that fails before its first test died while it started.
    if (event.Action === 'fail' && event.Test === undefined && !begun.has(unit)) unbuilt.add(id);
    if (event.Test === undefined) continue;
    begun.add(unit);
    const outcome = OUTCOMES.get(event.Action);
    if (event.Action === 'run') running.add(id);
    if (outcome && running.delete(id)) tests.push({ id, outcome });
  }
  // A test that began and never ended took its process down with it.
  for (const id of running) tests.push({ id, outcome: 'failed' });
  for (const test of tests) if (test.outcome === 'failed') test.message = output.get(test.id);
  return { tests, loadErrors: [...unbuilt].map((id) => ({ id, message: output.get(id) ?? '' })) };
}
