import { XMLParser } from 'fast-xml-parser';
import type { Outcome, TestReport, TestResult } from './test-result.js';

/** An element's attributes are `@name`; each kind of child is a list. */
type Element = Record<string, unknown>;

const PROBLEMS: [tag: string, outcome: Outcome][] = [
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

/** JUnit XML. An id is `classname::name`, after the names of any suites that say more than the class. */
export function parseJunitReport(text: string): TestReport {
  return { tests: testsUnder(parser.parse(text, true) as Element, []), loadErrors: [] };
}

function testsUnder(element: Element, suites: string[]): TestResult[] {
  return [
    ...children(element, 'testcase').map((testCase) => resultOf(testCase, suites)),
    ...children(element, 'testsuites').flatMap((group) => testsUnder(group, suites)),
    ...children(element, 'testsuite').flatMap((suite) =>
      testsUnder(suite, [...suites, field(suite, '@name')]),
    ),
  ];
}

function resultOf(testCase: Element, suites: string[]): TestResult {
  const className = field(testCase, '@classname');
  // Node calls every class `test`, and pytest and Mocha have one suite, named after themselves.
  const owners =
    className && className !== 'test'
      ? [className]
      : suites.filter((name) => !/^(pytest|Mocha Tests)$/.test(name));
  const id = [...owners, field(testCase, '@name')].filter(Boolean).join('::');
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
