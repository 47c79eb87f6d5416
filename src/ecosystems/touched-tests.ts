export const MAX_SINGLE_TESTS = 6;

/** A crash or a hang hides the tests after it, so the first few get a run each, and any others share one. */
export function inRuns(tests: string[]): string[][] {
  const single = tests.slice(0, MAX_SINGLE_TESTS).map((test) => [test]);
  return tests.length > MAX_SINGLE_TESTS ? [...single, tests.slice(MAX_SINGLE_TESTS)] : single;
}

/**
 * The names of the tests in `text` that `before` lacks or has in another form. `heading` matches a test
 * from the start of its first line, and has its name in the group `name`.
 */
export function touchedTests(text: string, before: string, heading: RegExp): string[] {
  const withoutLayout = (code: string): string => code.replace(/\s+/g, '');
  const old = withoutLayout(before);
  return [...text.matchAll(heading)].flatMap(({ 0: head, index, groups }, at, tests) => {
    // A test ends at the first closing brace that is indented as its first line is, or else before the next test.
    const rest = text.slice(index, tests[at + 1]?.index);
    const closing = `\n${/^[ \t]*/.exec(head)?.[0]}}`;
    const end = rest.indexOf(closing);
    const whole = end < 0 ? rest : rest.slice(0, end + closing.length);
    return old.includes(withoutLayout(whole)) ? [] : (groups?.name ?? []);
  });
}
