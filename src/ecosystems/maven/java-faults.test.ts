import { expect, test } from 'vitest';
import { parseJavaFaults } from './java-faults.js';

const files = {
  'src/main/java/p/A.java': 'package p;\nclass A {\nint f() { return cells[9]; }\n}',
  'other/A.java': 'package q;\nclass A {}',
  'src/test/java/p/ATest.java': 'package p;\nclass ATest {}',
};
const faultsIn = (...lines) =>
  parseJavaFaults('', {
    output: `${lines.join('\n')}\n`,
    paths: Object.keys(files).sort(),
    read: (path) => files[path],
    isDriver: (path) => path.includes('/test/'),
  }).map(({ oracle, kind, frames: [site] }) => [oracle, kind, site?.path, site?.line].join(' '));

const UNCAUGHT = 'Exception in thread "main" ';
const BAD_INDEX = 'java.lang.IndexOutOfBoundsException: Index 9\nof 2';
const SOURCE = '\tat p.A$1.lambda$f$0(A.java:3)';
const TEST = '\tat app//p.ATest.t(ATest.java:2)';
const LIST = '\tat java.base/java.util.ArrayList.get(ArrayList.java:427)';
const CHECK = '\tat java.base/java.util.Objects.checkIndex(Objects.java:361)';
const FAULT = ['runtime out-of-bounds /src/src/main/java/p/A.java 3'];

test.each([
  ['it comes from a collection', [UNCAUGHT + BAD_INDEX, CHECK, LIST, SOURCE, TEST], FAULT],
  [
    'a framework wraps it',
    [`${UNCAUGHT}java.lang.Exception`, '\tat org.junit.R.run(R.java:1)', `Caused by: ${BAD_INDEX}`, SOURCE],
    FAULT,
  ],
  ['the project wraps it', [`${UNCAUGHT}p.Refused`, SOURCE, `Caused by: ${BAD_INDEX}`, SOURCE], []],
  ['the project asks for the check', [UNCAUGHT + BAD_INDEX, CHECK, SOURCE], []],
  ['it was caught and logged', [BAD_INDEX, SOURCE, TEST], []],
  [
    'it is logged after a failure',
    [`${UNCAUGHT}java.lang.AssertionError`, LIST, 'x.Y', `Caused by: ${BAD_INDEX}`, SOURCE],
    [],
  ],
  ['it arises in the test', [UNCAUGHT + BAD_INDEX, LIST, TEST, SOURCE], []],
  ["it is the project's own class", [`${UNCAUGHT}p.NullPointerException`, SOURCE], []],
  [
    'it is an overflow of the stack',
    [`${UNCAUGHT}java.lang.StackOverflowError`, SOURCE, SOURCE],
    ['resource stack-overflow /src/src/main/java/p/A.java 3'],
  ],
])('an exception, when %s', (_name, lines, expected) => {
  expect(faultsIn(...lines)).toEqual(expected);
});
