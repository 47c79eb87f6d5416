import { idleTest, type ThreadState } from '../idle-test.js';
import type { CrashReport, ObservedRun } from '../measuring.js';
import { TREE } from '../sandbox-paths.js';

type Frame = CrashReport['frames'][number];

/** How a panic begins: as the runtime prints it, and as net/http, testify and Ginkgo do once they have caught it. */
const PANIC_HEADS = [
  '^(?:panic|fatal error): ',
  String.raw`http2?: panic serving \S+: `,
  'test panicked: ',
  String.raw`Panic value:\s+`,
  String.raw`Test Panicked.*\n(?:.*At: .*\n|.* at: .*\n)?\s*`,
];
const PANIC = new RegExp(`(?:${PANIC_HEADS.join('|')})(.*)`, 'gm');
const POSITION = /^\s+(\S.*):(\d+)(?: \+0x[\da-f]+)?(?: fp=.*)?$/;
const RACE = /^WARNING: DATA RACE\n([\s\S]*?)^={10,}/gm;
/** A stack starts within this many lines of its message. */
const MAX_MESSAGE_LINES = 40;
/** These panic to fail a test, so that the panic is an assertion. */
const TEST_SUPPORT = /(^|[/_.])(mocks?|fakes?|gomock|testify|ginkgo|gomega|testing)([/_.@]|$)/;

const KINDS: [RegExp, string][] = [
  [/(index|slice bounds) out of range|cannot convert slice with length/, 'out-of-bounds'],
  [/nil pointer dereference|assignment to entry in nil map/, 'null-dereference'],
  [/integer divide by zero/, 'division-by-zero'],
  [/makeslice: |growslice: |makechan: /, 'allocation-size'],
  [/^interface conversion/, 'failed-cast'],
  [/^concurrent map/, 'map-race'],
];
const EXHAUSTION: [RegExp, string][] = [
  [/^stack overflow/, 'stack-overflow'],
  [/^(runtime: )?(out of memory|cannot allocate memory)/, 'out-of-memory'],
];
/** The test's own limit says nothing of the project, and where all goroutines wait, the test may be the one at fault. */
const NO_FAULT = /^(test timed out|all goroutines are asleep|deadlock: )/;

export const GO_SYMPTOM = '^(panic|fatal error): |panic serving |[Tt]est [Pp]anicked|Panic value:';

export function goFaults(reports: string, { output, timedOut }: ObservedRun): CrashReport[] {
  const waiting = timedOut ? idleTest(goroutinesIn(reports), isTest) : [];
  return [...panicsIn(output), ...racesIn(output), ...waiting];
}

function panicsIn(output: string): CrashReport[] {
  return [...output.matchAll(PANIC)].flatMap(({ 1: said = '', index }): CrashReport[] => {
    const message = said
      .replace(/ \[recovered.*\]$/, '')
      .replace(/0x[\da-f]+/g, 'ADDRESS')
      .slice(0, 200);
    const stack = stackAt(output.slice(index, index + 2 ** 17).split('\n'));
    const kindAmong = (kinds: typeof KINDS): string | undefined =>
      kinds.find(([words]) => words.test(message))?.[1];
    const exhausted = kindAmong(EXHAUSTION);
    if (stack.length === 0 || NO_FAULT.test(message)) return [];
    if (exhausted) return [{ oracle: 'resource', kind: exhausted, summary: `Go: ${message}`, frames: [] }];
    // A deferred function that panics again stands above the first panic.
    const frames = stack.slice(stack.findLastIndex(({ symbol }) => symbol === 'panic') + 1);
    const origin = frames.find(({ path }) => !/\/src\/(internal\/)?runtime\//.test(path) || inTree(path));
    if (TEST_SUPPORT.test(origin?.path ?? '')) return [];
    return [
      { oracle: 'runtime', kind: kindAmong(KINDS) ?? 'panic', summary: `Go panic: ${message}`, frames },
    ];
  });
}

/** The first stack in these lines. Each frame is a line with the function and one with its position. */
function stackAt(lines: string[]): Frame[] {
  const frames: Frame[] = [];
  for (const [at, line] of lines.entries()) {
    const [, path, number] = POSITION.exec(line) ?? [];
    const call = lines[at - 1]?.trim() ?? '';
    if (call.startsWith('created by ')) break;
    if (path && call.endsWith(')')) frames.push({ symbol: symbolOf(call), path, line: Number(number) });
    else if (frames.length > 0 ? line.trim() === '' : at > MAX_MESSAGE_LINES) break;
  }
  return frames;
}

/** `example.test/m/codec.(*Reader[...]).Next(0x1)` gives `codec.Reader.Next`. */
function symbolOf(call: string): string {
  return call.replace(/\([^()]*\)$/, '').replace(/^.*\/|\[\.\.\.\]|[(*)]/g, '');
}

function inTree(path: string): boolean {
  return path.startsWith(`${TREE}/`);
}

function siteIn(frames: Frame[]): Frame | undefined {
  return frames.find(({ path }) => inTree(path));
}

function isTest({ path }: Frame): boolean {
  return path.endsWith('_test.go');
}

/** Either access of a race may be reported first, so one is chosen by its place: the project's before a test's. */
function racesIn(output: string): CrashReport[] {
  return [...output.matchAll(RACE)].map(([, report = '']) => {
    const accesses = report.split('\n\n', 2).map((access) => stackAt(access.split('\n')));
    const rank = (frames: Frame[]): string => {
      const site = siteIn(frames);
      return site ? `${Number(isTest(site))} ${site.symbol}` : '2';
    };
    const [frames = []] = accesses.sort((a, b) => rank(a).localeCompare(rank(b)));
    return { oracle: 'tsan', kind: 'data-race', summary: "Go's race detector: data race", frames };
  });
}

function goroutinesIn(stacks: string): ThreadState[] {
  return stacks.split(/^(?=goroutine \d+ )/m).map((text) => {
    const frames = stackAt(text.split('\n'));
    return {
      frames: frames.filter(({ path }) => inTree(path)),
      running: /^goroutine [^[]*\[(running|runnable)/.test(text),
      runsTest: frames.some(({ symbol }) => symbol === 'testing.tRunner'),
    };
  });
}
