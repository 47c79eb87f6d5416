import { type Files, gitRepository, scratch } from '../../testing/index.js';
import { runStaticController, type StaticSettings } from '../controllers/static-controller.js';
import type { Label } from '../model/binding.js';
import { type PlanInput, planSchema } from '../model/plan.js';
import type { Verdict } from '../model/verdict.js';
import { AuditSession } from '../session.js';

export const BUILD = '$CC $CFLAGS -I. lib.c tests/test.c $LDFLAGS -o t';

/** A session on a history of two commits. */
export function sessionOn(vulnerable: Files, fix: Files, labels?: Label[]) {
  const { dir, commits } = gitRepository(vulnerable, fix);
  return AuditSession.create(scratch(), { repo: dir, fix: commits[1] as string, labels }, {});
}

export function verdicts(session: AuditSession): Record<string, Verdict> {
  return Object.fromEntries(
    session.record.binding.labels.map((label) => [label.function ?? label.instance, session.verdict(label)]),
  );
}

export function outcomes(session: AuditSession) {
  return Object.fromEntries(Object.entries(verdicts(session)).map(([name, { outcome }]) => [name, outcome]));
}

export function missing(session: AuditSession, name: string) {
  return verdicts(session)[name]?.missing.join('\n');
}

export async function auditStatically(vulnerable: Files, fix: Files, settings: StaticSettings = {}) {
  const session = await sessionOn(vulnerable, fix);
  await runStaticController(session, settings);
  return session;
}

const HEADERS = ['assert', 'limits', 'stdio', 'stdlib', 'string']
  .map((name) => `#include <${name}.h>\n`)
  .join('');

/** Both versions of a file from one text, in which `«old|new»` marks each edit of the fix. */
export function versions(text: string): [string, string] {
  const side = (index: number) => text.replace(/«(.*?)\|(?!\|)(.*?)»/gs, (...parts) => parts[index]);
  return [side(1), side(2)];
}

/** A C library whose fix brings a test. `main` is the test's body, and `header` is lib.h. */
export function library(source: string, header: string, main?: string): [Files, Files] {
  const [before, after] = versions(`${HEADERS}#include "lib.h"\n${source}\n`);
  const [oldHeader, newHeader] = versions(`${header}\n`);
  return [
    { 'lib.c': before, 'lib.h': oldHeader },
    { 'lib.c': after, 'lib.h': newHeader, ...(main !== undefined && { 'tests/test.c': program(main) }) },
  ];
}

export function program(main: string) {
  return `${HEADERS}#include "lib.h"\nint main(int argc, char **argv) {\n  int n = argc > 1 ? atoi(argv[1]) : 0;\n  ${main}\n  return 0;\n}\n`;
}

/** An agent's plan, with its prose filled in. */
export function plan(fields: Partial<Omit<PlanInput, 'oracle'>> & { oracle?: Record<string, unknown> }) {
  const prose = 'Written for a test of the harness.';
  return planSchema.parse({
    root_cause: prose,
    precondition: prose,
    entry_point: 'the driver',
    route: 'full_project',
    contract: prose,
    input: prose,
    scope: prose,
    build: '$CC $CFLAGS -I. lib.c poc/driver.c $LDFLAGS -o t',
    repeats: 2,
    timeout_seconds: 30,
    ...fields,
    oracle: { type: 'asan', rationale: prose, ...fields.oracle },
  });
}

/** An overflow in `store`, a caller that gains logging, and a guard in `scale` that the test does not meet. */
export const OVERFLOW = library(
  `static int store(char *slots, int at) {
«|  if (at >= 8) return -1;
»  slots[at] = 1;
  return 0;
}
static int scale(int n) {
«|  if (n > 1000) return -1;
»  return n;
}
int put(int n) {
«|  fprintf(stderr, "put %d\\n", n);
»  char *slots = malloc(8);
  int result = store(slots, scale(n));
  free(slots);
  return result;
}`,
  'int put(int n);',
  'put(argc > 1 ? n : 8);',
);

/** One overflow and nothing else, for tests that are not about attribution. */
export const SIMPLE = library(
  `int put(int n) {
«|  if (n >= 8) return -1;
»  char *slots = malloc(8);
  slots[n] = 1;
  free(slots);
  return 0;
}`,
  'int put(int n);',
);

const [doorBefore, doorAfter] = versions(`import sys
def admits(user):
    return «bool(user)|user == "owner"»
def enter(user):
«|    print("entering", user, file=sys.stderr)
»    return admits(user)
`);
const doorProperty = 'Only the owner is admitted.';

/** A Python history, which needs no compiler and so keeps tests of the controllers quick. */
export const DOOR = {
  property: doorProperty,
  repository: () =>
    gitRepository(
      { 'door.py': doorBefore },
      { 'door.py': doorAfter, 'tests/test_door.py': 'import door\nassert not door.enter("guest")\n' },
    ),
  target: () => ['--repo', DOOR.repository().dir, '--fix', 'HEAD'],
  plan: () =>
    plan({
      functions: ['admits', 'enter'],
      files: {
        'poc/try.py': 'import door, sys\nprint(sys.argv[1], "in" if door.enter(sys.argv[1]) else "out")\n',
      },
      build: undefined,
      run: 'python3 poc/try.py guest',
      control: 'python3 poc/try.py owner',
      oracle: { type: 'assertion', property: doorProperty, violated_when: { output_matches: '^guest in$' } },
    }),
  rationale: {
    function: 'enter',
    attempt: 1,
    text: 'It only gains a log line; who is admitted follows admits alone.',
    citations: [{ side: 'fixed', line: 5, quote: 'print("entering", user, file=sys.stderr)' }],
  },
};
