import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseKernelReports, symptomOfOracle, unobservedBecause } from './kernel-reports.js';

/** What guests of Linux 6.1 printed for the faults of the slow suite's module. */
const logOf = (name: string) => readFileSync(new URL(`testing/${name}.txt`, import.meta.url), 'utf8');

const FAULTS = [
  ['overflow', 'asan', 'KASAN: slab-out-of-bounds, Write of size 1', 'store'],
  ['use-after-free', 'asan', 'KASAN: use-after-free, Read of size 1', 'misbehave'],
  ['double-free', 'asan', 'KASAN: double-free', 'misbehave'],
  ['shift', 'ubsan', 'UBSAN: shift-out-of-bounds', 'misbehave'],
  ['division', 'runtime', 'Oops: FPE', 'misbehave'],
  ['null', 'runtime', 'Oops: null-dereference', 'misbehave'],
  ['bug', 'runtime', 'BUG: ABRT', 'misbehave'],
  ['soft-lockup', 'hang', 'Lock-up: soft-lockup', 'misbehave'],
  ['hung-task', 'hang', 'Lock-up: hung-task', 'misbehave'],
  ['leak', 'lsan', 'kmemleak: leak', 'misbehave'],
];

test.each(FAULTS)(
  '%s is one report, which begins in the faulting function',
  (name, oracle, summary, symbol) => {
    const reports = parseKernelReports(logOf(name));
    expect(reports).toMatchObject([{ oracle, summary }]);
    const { frames } = reports[0];
    expect(frames[0]).toMatchObject({ symbol, path: '/src/lib/ledger.c' });
    // A second stack, of the allocation or the panic, would enter the kernel a second time.
    expect(frames.filter((frame) => frame.symbol === 'do_syscall_64')).toHaveLength(1);
    expect(logOf(name)).toMatch(new RegExp(symptomOfOracle(oracle), 'm'));
    expect(unobservedBecause(logOf(name))).toBeUndefined();
  },
);

test('a warning is no fault, and a panic by itself is one', () => {
  expect(parseKernelReports(logOf('warning'))).toEqual([]);
  const panic = logOf('overflow').replace(/^BUG: KASAN.*/m, '');
  expect(parseKernelReports(panic)).toMatchObject([{ oracle: 'runtime', kind: 'panic' }]);
});

test('a report that lets the kernel go on hides no later one', () => {
  const kinds = parseKernelReports(logOf('shift') + logOf('null')).map(({ kind }) => kind);
  expect(kinds).toEqual(['shift-out-of-bounds', 'null-dereference']);
});

test('a log that is cut off anywhere gives no other fault than the whole one', () => {
  fc.assert(
    fc.property(fc.constantFrom(...FAULTS), fc.nat(), ([name, , summary], cut) => {
      const lines = logOf(name).split('\n');
      const reports = parseKernelReports(lines.slice(0, cut % lines.length).join('\n'));
      expect(reports.filter((report) => !summary.startsWith(report.summary))).toEqual([]);
    }),
  );
});

// These two follow the examples of the kernel's documentation, and are from no guest.
test.each([
  ['KCSAN: data-race in bump / bump\n\nwrite to 0xff of 8 bytes by task 7 on cpu 0:', 'tsan', 'data-race'],
  ['KMSAN: kernel-infoleak in _copy_to_user+0x1/0x2', 'msan', 'uninitialised-value'],
])('%j', (head, oracle, kind) => {
  const stack = ['check /src/include/linux/instrumented.h:5', 'bump /src/lib/a.c:9'].map(
    (at) => `    at ${at}`,
  );
  expect(parseKernelReports([`BUG: ${head}`, ...stack].join('\n'))).toMatchObject([
    { oracle, kind, frames: [{ symbol: 'bump', line: 9 }] },
  ]);
});
