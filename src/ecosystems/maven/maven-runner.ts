import escapeRegExp from 'escape-string-regexp';
import { splitId } from '../reports/test-id.js';
import type { TestRunner } from '../test-runner.js';

/** A module whose tests fail, or that has none of those selected, must not stop the modules after it. */
const KEEP_GOING =
  '-Dmaven.test.failure.ignore -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false';
const REPORT_FILES = `find . -path '*/surefire-reports/TEST-*.xml'`;

export const mavenTest: TestRunner = {
  title: 'mvn test',
  command: [
    `${REPORT_FILES} -delete`,
    `mvn -B --offline test ${KEEP_GOING} "$@"`,
    'status=$?',
    `mkdir -p "$REPORT" && ${REPORT_FILES} -exec cp --parents -t "$REPORT" {} +`,
    'exit $status',
  ].join('; '),
  suite: [],
  groupSeparator: ' > ',
  // Surefire's versions differ in how they select a method, and agree on classes.
  select: (ids) => [`-Dtest=${[...new Set(ids.map((id) => splitId(id).owner.split('$')[0]))].join(',')}`],
  placeOf(id) {
    const [owner = '', name = ''] = id.split('::');
    const className = /[^.$]*$/.exec(owner)?.[0] ?? '';
    const method = /^\w*/.exec(name)?.[0] ?? '';
    return {
      owner,
      headings: [
        new RegExp(`\\bclass ${escapeRegExp(className)}\\b`),
        new RegExp(`\\bvoid ${method}\\s*\\(`),
      ],
    };
  },
};
