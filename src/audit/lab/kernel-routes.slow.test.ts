import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { briefing } from '../controllers/briefing.js';
import { auditStatically, missing, outcomes, plan, sessionOn } from '../testing/index.js';
import { ARM_FIX } from '../testing/linux-history.js';

const DRIVER = `#include <stdlib.h>
{{function:read_bank}}
int main(int argc, char **argv) {
  char *banks = calloc(4, 1);
  read_bank(banks, atoi(argv[1]));
  free(banks);
}
`;

function extracted(build: string) {
  const commands = { build, run: '/tmp/driver 4', control: '/tmp/driver 3' };
  return plan({
    functions: ['read_bank'],
    route: 'extracted_function',
    files: { 'poc/driver.c': DRIVER },
    ...commands,
  });
}

test('code for another architecture is not measured, with that reason, until the extracted route runs it', async () => {
  const session = await auditStatically(...ARM_FIX);
  expect(session.record.attempts).toEqual([]);
  expect(await briefing(session)).toContain('It needs a guest of the arm architecture, so use the extracted');

  await session.attempt(extracted('echo changed >>Makefile'));
  expect(outcomes(session)).toEqual({ read_bank: 'not_measured' });
  expect(missing(session, 'read_bank')).toMatch(/^a guest of the arm architecture, or a run .*\n.*Read-only/);
  // The variants' files are links to these.
  expect(readFileSync(join((await session.lab()).bench.pristine, 'src/Makefile'), 'utf8')).toBe('');

  await session.attempt(extracted('$CC $CFLAGS poc/driver.c $LDFLAGS -o /tmp/driver'));
  expect(outcomes(session)).toEqual({ read_bank: 'confirmed' });
});

test('a guest that does not boot is no observation', async () => {
  const session = await sessionOn(...ARM_FIX);
  const noKernel =
    'mkdir -p /tmp/kernel/arch/x86/boot && cd /tmp/kernel && touch .config guest.cpio functions arch/x86/boot/bzImage';
  const attempt = await session.attempt(
    plan({ functions: ['read_bank'], build: noKernel, run: 'kernel run true' }),
  );
  expect(attempt).toMatchObject({ stop: 'unobserved', runs: [], unobserved: [{ variant: 'vulnerable' }] });
  expect(outcomes(session)).toEqual({ read_bank: 'not_measured' });
  expect(missing(session, 'read_bank')).toContain(
    'an observation of the vulnerable side: the guest did not boot',
  );
});
