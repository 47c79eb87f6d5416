import { XMLParser } from 'fast-xml-parser';
import { idInFile } from './test-id.js';
import type { TestOutcome, TestReport, TestResult } from './test-result.js';

/** An element's attributes are `@name`; each kind of child is a list. */
type Element = Record<string, unknown>;

const PROBLEMS: [tag: string, outcome: TestOutcome][] = [
  ['failure', 'failed'],
  ['error', 'error'],
  ['skipped', 'skipped'],
];

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  parseTagValue: false,
  htmlEntities: true,
  alwaysCreateTextNode: true,
  // Output that a test printed is not part of the report's structure.
  stopNodes: ['*.system-out', '*.system-err'],
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

/**
 * JUnit XML. An id is `file::classname::name`. The file is left out where the report has none, and the
 * suites' names stand in for a class that says nothing.
 */
export function parseJunitReport(text: string): TestReport {
  return { tests: testsUnder(parser.parse(text, true) as Element, []), loadErrors: [] };
}

function testsUnder(element: Element, suites: Element[]): TestResult[] {
  return [
    ...children(element, 'testcase').map((testCase) => resultOf(testCase, suites)),
    ...children(element, 'testsuites').flatMap((group) => testsUnder(group, suites)),
    ...children(element, 'testsuite').flatMap((suite) => testsUnder(suite, [...suites, suite])),
  ];
}

function resultOf(testCase: Element, suites: Element[]): TestResult {
  const className = field(testCase, '@classname');
  // Node calls every class `test`, and pytest and Mocha have one suite, named after themselves.
  const owners =
    className && className !== 'test'
      ? [className]
      : suites.map((suite) => field(suite, '@name')).filter((name) => !/^(pytest|Mocha Tests)$/.test(name));
  const files = [...suites, testCase].map(
    (element) => field(element, '@file') || field(element, '@filepath'),
  );
  const name = [...owners, field(testCase, '@name')].filter(Boolean).join('::');
  const id = idInFile(files.filter(Boolean).at(-1) ?? '', name);
  for (const [tag, outcome] of PROBLEMS) {
    const [problem] = children(testCase, tag);
    if (problem) return { id, outcome, message: field(problem, '#text') || field(problem, '@message') };
  }
  return { id, outcome: /^(notrun|disabled)$/.test(field(testCase, '@status')) ? 'skipped' : 'passed' };
}

function children(element: Element, tag: string): Element[] {
  return (element[tag] as Element[] | undefined) ?? [];
}

function field(element: Element, name: string): string {
  return String(element[name] ?? '');
}
