import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { packagePath } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { nativeCounts } from '../native/native-coverage.js';
import { TREE } from '../sandbox-paths.js';

const AUDITED = `static int clamp(int n)
{
	if (n > 8)
		return 8;
	return n;
}
int slots[16];
int store(int n) { return slots[clamp(n)] = 1; }
`;

/** Stands for the kernel: it has no gcov runtime, and its counters are copied out of its memory. */
const PROGRAM = `#include <unistd.h>
extern char __start_vulntrial_counters[], __stop_vulntrial_counters[];
void __gcov_init() {} void __gcov_exit() {} void __gcov_merge_add() {}
void __asan_register_globals() {} void __asan_unregister_globals() {} void __asan_store4_noabort() {}
int store(int), other(int);
int main(void) {
  store(1), store(2), store(9), other(1);
  write(1, __start_vulntrial_counters, __stop_vulntrial_counters - __start_vulntrial_counters);
}
`;

const SCRIPT = `cd "$KERNEL_OUT"
for name in other audited; do
  sh "$TOOLS/count-gcc.sh" $name.o -O2 -fno-pie -fsanitize=kernel-address --param asan-globals=1 -c -o $name.o "$0/$name.c"
done
gcc -w -no-pie "$0/program.c" other.o audited.o -o vmlinux
for guest in guest.1 guest.2; do mkdir "$VULNTRIAL_REPORTS/$guest" && ./vmlinux >"$VULNTRIAL_REPORTS/$guest/counters"; done
cd "$0" && sh "$TOOLS/read-gcc.sh" audited.c`;

test("gcc's counters are read from the memory of two runs", () => {
  const tree = scratch({
    'audited.c': AUDITED,
    'other.c': 'int other(int n) { return n; }',
    'program.c': PROGRAM,
  });
  const own = { KERNEL_CC: 'gcc', KERNEL_OUT: scratch(), VULNTRIAL_REPORTS: scratch() };
  const env = { ...process.env, ...own, TOOLS: packagePath('assets/ecosystems/kernel') };
  const lcov = execFileSync('sh', ['-ec', SCRIPT, tree], { env, encoding: 'utf8', stdio: 'pipe' }).replace(
    tree,
    TREE,
  );
  expect(nativeCounts(lcov, { name: 'clamp', file: 'audited.c', startLine: 1, endLine: 6 })).toMatchObject({
    calls: 6,
    lines: { 3: 6, 4: 2, 5: 4 },
    branches: [{ line: 3, true: 2, false: 4 }],
  });
});
