import { expect, test } from 'vitest';
import { goFaults } from './go-faults.js';

const frame = (call: string, place: string) => `${call}\n\t${place} +0x1d\n`;
const IN_PROJECT = frame(
  'example.test/m/codec.(*Reader[...]).Next(0xc000, {0x1, 0x2})',
  '/src/codec/read.go:12',
);
const IN_TEST = frame('example.test/m/codec.TestNext(0xc000)', '/src/codec/read_test.go:7');
const RUNNER = frame('testing.tRunner(0xc000, 0x5)', '/go/src/testing/testing.go:9');
const PANIC = frame('panic({0x1, 0x2})', '/go/src/runtime/panic.go:7');
const goroutine = (state: string, ...frames: string[]) => `goroutine 7 [${state}]:\n${frames.join('')}\n`;
const faults = (output: string, stacks = '') =>
  goFaults(stacks, { output, paths: [], timedOut: stacks !== '' });

test.each([
  'panic: runtime error: index out of range [3] with length 1 [recovered, repanicked]\n\n',
  '2020/01/01 http: panic serving 127.0.0.1:9: runtime error: index out of range [3] with length 1\n',
  '    suite.go:87: test panicked: runtime error: index out of range [3] with length 1\n',
])('a panic is placed where it began, and not where it was passed on: %s', (head) => {
  const handler = frame('example.test/m/codec.again()', '/src/codec/errors.go:3');
  const [fault, ...others] = faults(head + goroutine('running', PANIC, handler, PANIC, IN_PROJECT, IN_TEST));
  expect(others).toEqual([]);
  expect(fault).toMatchObject({ oracle: 'runtime', kind: 'out-of-bounds' });
  expect(fault?.frames[0]).toEqual({ symbol: 'codec.Reader.Next', path: '/src/codec/read.go', line: 12 });
});

test.each([
  ['words alone', 'panic: it would be bad\nFAIL\n'],
  ["the test's own limit", `panic: test timed out after 1s\n\n${goroutine('running', IN_PROJECT)}`],
  [
    "a mock's complaint",
    `panic: unexpected call\n\n${goroutine('running', PANIC, frame('mocks.(*Store).Get()', '/src/mocks/store.go:4'), IN_PROJECT)}`,
  ],
])('%s are no fault', (_, output) => {
  expect(faults(output)).toEqual([]);
});

test("a hang is the driver's when its test only waits", () => {
  const waiting = goroutine('chan receive', IN_TEST, RUNNER);
  const site = (stacks: string) => faults('', stacks)[0]?.frames[0]?.path;
  expect(site(waiting + goroutine('select', IN_PROJECT))).toBe('/src/codec/read_test.go');
  expect(site(waiting + goroutine('runnable', IN_PROJECT))).toBeUndefined();
  expect(site(goroutine('sync.Mutex.Lock', IN_PROJECT, IN_TEST, RUNNER))).toBeUndefined();
});
