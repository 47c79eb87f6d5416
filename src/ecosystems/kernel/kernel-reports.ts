import type { CrashReport } from '../measuring.js';
import { TREE } from '../sandbox-paths.js';

type Head = Omit<CrashReport, 'frames'>;

/** The first line of each kind of report. Where `kind` has `$1`, the pattern's group stands for it. */
const HEADS: { tool: string; oracle: Head['oracle']; pattern: RegExp; kind: string }[] = [
  { tool: 'KASAN', oracle: 'asan', pattern: /^BUG: KASAN: ([\w-]+)/, kind: '$1' },
  {
    tool: 'KMSAN',
    oracle: 'msan',
    pattern: /^BUG: KMSAN: (uninit-value|kernel-\S+)/,
    kind: 'uninitialised-value',
  },
  { tool: 'KMSAN', oracle: 'msan', pattern: /^BUG: KMSAN: ([\w-]+)/, kind: '$1' },
  { tool: 'KCSAN', oracle: 'tsan', pattern: /^BUG: KCSAN: /, kind: 'data-race' },
  { tool: 'UBSAN', oracle: 'ubsan', pattern: /^UBSAN: ([\w-]+)/, kind: '$1' },
  { tool: 'kmemleak', oracle: 'lsan', pattern: /^unreferenced object 0x/, kind: 'leak' },
  { tool: 'Lock-up', oracle: 'hang', pattern: /^(?:\w+ ?\w*: )?BUG: soft lockup/, kind: 'soft-lockup' },
  { tool: 'Lock-up', oracle: 'hang', pattern: /^INFO: task .* blocked for more than/, kind: 'hung-task' },
  { tool: 'Oops', oracle: 'runtime', pattern: /^BUG: .*NULL pointer dereference/, kind: 'null-dereference' },
  { tool: 'Oops', oracle: 'runtime', pattern: /^BUG: .*stack guard page was hit/, kind: 'stack-overflow' },
  { tool: 'Oops', oracle: 'runtime', pattern: /^BUG: unable to handle /, kind: 'SEGV' },
  { tool: 'Oops', oracle: 'runtime', pattern: /^(?:Oops: )?general protection fault/, kind: 'SEGV' },
  { tool: 'Oops', oracle: 'runtime', pattern: /^(?:Oops: )?divide error: /, kind: 'FPE' },
  { tool: 'BUG', oracle: 'runtime', pattern: /^kernel BUG at /, kind: 'ABRT' },
];
const PANIC = /^Kernel panic - not syncing: (.*)/;
/** name-frames.sh writes these below the kernel's own frames. */
const FRAME = /^ {4}at (\S+) (.*):(\d+)$/;
/** What follows is no longer the stack of the fault. */
const END_OF_STACK =
  /^((Allocated|Freed) by task|Uninit was |The buggy |={20}|---\[ end |Kernel panic|vulntrial: )/;
const NO_OBSERVATION = /^vulntrial: no observation: (.*)/m;

/** The files that detect and print a fault, and the checked forms of memcpy and its like. */
const REPORTERS = [
  /^mm\/(kasan|kmsan)\/|^kernel\/kcsan\/|^(lib|mm)\/(ubsan|dump_stack|kmemleak)\.c/,
  /^include\/linux\/(instrumented|kasan[\w-]*|kmemleak|fortify-string|atomic\/[\w-]+)\.h/,
  /^include\/asm-generic\/bitops\/instrumented|^kernel\/(panic|stacktrace)\.c/,
];
/** A leak or a bad free is reported from within the allocator. */
const ALLOCATOR = /^mm\/(sl[aou]b(_common)?|util|vmalloc)\.[ch]|^include\/linux\/slab\.h/;
/** A hung task is found asleep. */
const SCHEDULER = /^kernel\/(sched\/|locking\/|time\/(timer|sleep_timeout)\.c)/;

/** The faults in a guest's log, each with the stack on which it happened. */
export function parseKernelReports(log: string): CrashReport[] {
  const reports: CrashReport[] = [];
  let open: CrashReport | undefined;
  for (const line of log.split('\n')) {
    const [, symbol, path = '', number] = FRAME.exec(line) ?? [];
    if (symbol) {
      // A generated file lies outside the tree, where it would pass for a driver's.
      if (path.startsWith(`${TREE}/`)) open?.frames.push({ symbol, path, line: Number(number) });
      continue;
    }
    // The guest is told to panic after a report that ends its run, which is no further fault.
    const head = headOf(line) ?? (reports.every(goesOn) ? panicOf(line) : undefined);
    if (head) {
      open = { ...head, frames: [] };
      reports.push(open);
    } else if (END_OF_STACK.test(line)) {
      open = undefined;
    } else if (open?.oracle === 'asan') {
      open.summary += /^((?:Read|Write) of size \d+)/.exec(line)?.[1]?.replace(/^/, ', ') ?? '';
    }
  }
  return reports.map(fromTheFault);
}

/** Why a run shows nothing of the kernel, if it does not. */
export function unobservedBecause(log: string): string | undefined {
  return NO_OBSERVATION.exec(log)?.[1];
}

/** For a reader without the harness: a regular expression for the first line of this oracle's reports. */
export function symptomOfOracle(oracle: string): string | undefined {
  const patterns = HEADS.filter((head) => head.oracle === oracle).map(({ pattern }) => pattern);
  return (
    [...patterns, ...(oracle === 'runtime' ? [PANIC] : [])].map(({ source }) => source).join('|') || undefined
  );
}

function headOf(line: string): Head | undefined {
  const head = HEADS.find(({ pattern }) => pattern.test(line));
  if (!head) return undefined;
  const kind = head.kind.replace('$1', head.pattern.exec(line)?.[1] ?? '');
  return { oracle: head.oracle, kind, summary: `${head.tool}: ${kind}` };
}

function panicOf(line: string): Head | undefined {
  const message = PANIC.exec(line)?.[1]?.replace(/\S+\+0x\S+|0x[\da-f]+/g, 'ADDRESS');
  return message === undefined
    ? undefined
    : { oracle: 'runtime', kind: 'panic', summary: `Panic: ${message}` };
}

function goesOn({ oracle }: Head): boolean {
  return ['ubsan', 'lsan', 'tsan'].includes(oracle);
}

/** The report without the innermost frames, which belong to the oracle. */
function fromTheFault(report: CrashReport): CrashReport {
  const passedOver = [
    ...REPORTERS,
    ...(/leak|(double|invalid)-free/.test(report.kind) ? [ALLOCATOR] : []),
    ...(report.kind === 'hung-task' ? [SCHEDULER] : []),
  ];
  const first = report.frames.findIndex(({ path }) => {
    const file = path.slice(TREE.length + 1).replace(/^(\.\/)+/, '');
    return !passedOver.some((pattern) => pattern.test(file));
  });
  return { ...report, frames: first < 0 ? [] : report.frames.slice(first) };
}
