import { expect, test } from 'vitest';
import { missing, outcomes, plan, sessionOn, versions } from '../testing/index.js';

const PYTHON = `import logging

def admits(user):
«|    if user == "guest":
        logging.warning(
            "refused a guest")
        return False
»    return True
`;
const JAVASCRIPT = `exports.admits = function admits(user) {
«|  if (user === 'guest') {
    console.error('refused a guest'); // (once
    return false;
  }
»  return true;
};
`;

test.each([
  ['door.py', PYTHON, (user: string) => `python3 -c 'import door; print(door.admits("${user}"))'`],
  [
    'door.py',
    PYTHON.replace('logging.warning', 'print'),
    (user: string) => `python3 -c 'import door; print(door.admits("${user}"))'`,
  ],
  ['door.js', JAVASCRIPT, (user: string) => `node -p 'require("./door").admits("${user}")'`],
])('%s: of two assertions, the one that only detects a log line is no witness', async (path, text, call) => {
  const [before, after] = versions(text);
  const session = await sessionOn({ [path]: before }, { [path]: after });
  const assert = (check: string) =>
    session.attempt(
      plan({
        functions: ['admits'],
        build: undefined,
        run: `${call('guest')} 2>&1 | ${check}`,
        control: call('owner'),
        oracle: { type: 'assertion', property: 'No guest is admitted.', violated_when: { exit_code: 1 } },
      }),
    );
  await assert('grep refused');
  expect(missing(session, 'admits')).toContain('only detects logging');
  await assert('grep -i false');
  expect(outcomes(session)).toEqual({ admits: 'confirmed' });
});
