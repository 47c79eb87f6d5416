import { posix } from 'node:path';
import { idleTest, type ThreadState } from '../idle-test.js';
import type { CrashReport, ObservedRun } from '../measuring.js';
import { TREE } from '../sandbox-paths.js';
import { packageOf } from './java-recipes.js';

/** What the JVM and its library raise when code breaks their rules. Any other exception is the project's way to refuse. */
const FAULTS: Record<string, string> = {
  NullPointerException: 'null-dereference',
  IndexOutOfBoundsException: 'out-of-bounds',
  ArrayIndexOutOfBoundsException: 'out-of-bounds',
  StringIndexOutOfBoundsException: 'out-of-bounds',
  BufferOverflowException: 'out-of-bounds',
  BufferUnderflowException: 'out-of-bounds',
  NegativeArraySizeException: 'negative-size',
  ArithmeticException: 'division-by-zero',
  ClassCastException: 'bad-cast',
  ArrayStoreException: 'bad-cast',
  StackOverflowError: 'stack-overflow',
  OutOfMemoryError: 'out-of-memory',
};
const EXHAUSTION = ['stack-overflow', 'out-of-memory'];

export const JAVA_SYMPTOM = `\\bjava\\.\\w+\\.(${Object.keys(FAULTS).join('|')})\\b|^# +SIG(SEGV|BUS)`;

const UNCAUGHT = /^(?:Exception in thread "[^"\n]*" )/m;
/** Such as `at java.base/a.B.c(B.java:7)`. */
const FRAME = /^\tat (?:\S*\/)?([\w$.]+)\.([\w$<>]+)\((?:([\w$]+\.java):(\d+))?/;
/** A call whose purpose is to throw. */
const DELIBERATE_CHECK = /^(require|check|validate|verify)|Exact$|^notNull$/;
const FATAL_SIGNAL = /^# +SIG(SEGV|BUS|FPE|ILL) [\s\S]*?^Java frames:.*\n((?:.+\n)*)/m;
const FATAL_FRAME = /^[jJ] .*?([\w$.]+)\.([\w$<>]+)\(/gm;

interface Frame {
  owner: string;
  method: string;
  /** In the tree; undefined for the JDK's and a library's. */
  path: string | undefined;
  line: number;
}

interface Thrown {
  type: string;
  frames: Frame[];
}

/** The faults among the exceptions that ended a thread or a test, and a crash of the JVM itself. */
export function parseJavaFaults(reports: string, run: ObservedRun): CrashReport[] {
  const uncaught = run.output.split(UNCAUGHT).slice(1);
  const waiting = idleTest(run.timedOut ? threadsIn(reports, run) : [], ({ path, line }) =>
    run.isDriver(posix.relative(TREE, path), line),
  );
  return [
    ...uncaught.flatMap((trace) => faultAmong(causesOf(trace, run), run) ?? []),
    ...fatalSignals(run),
    ...waiting,
  ];
}

/** What assets/ecosystems/maven/LastLook.java wrote. */
function threadsIn(reports: string, run: ObservedRun): ThreadState[] {
  const [, ...threads] = reports.split(/^Java thread /m);
  return threads.map((text) => {
    const frames = framesIn(text, run);
    return {
      frames: inTree(frames),
      running: text.startsWith('running'),
      runsTest: frames.some(({ owner, method }) => owner.startsWith('org.junit.') || method === 'main'),
    };
  });
}

function framesIn(trace: string, run: ObservedRun): Frame[] {
  return trace.split('\n').flatMap((text) => {
    const [, owner, method = '', file, line] = FRAME.exec(text) ?? [];
    return owner ? { owner, method, path: file && pathOf(owner, file, run), line: Number(line ?? 0) } : [];
  });
}

/** The exception that a text begins with, and then each of its causes. */
function causesOf(trace: string, run: ObservedRun): Thrown[] {
  // The trace ends at the first line after a frame that is no part of it.
  const own = trace.split(/(?<=^\t.*\n)(?!\t|Caused by: )/m)[0] ?? '';
  return own.split(/^Caused by: /m).map((part) => ({
    type: /^[\w$.]*/.exec(part)?.[0] ?? '',
    frames: framesIn(part, run),
  }));
}

function faultAmong([thrown, ...causes]: Thrown[], run: ObservedRun): CrashReport | undefined {
  if (!thrown) return undefined;
  const name = /^java\.\w+\.(\w+)$/.exec(thrown.type)?.[1] ?? '';
  const kind = FAULTS[name];
  // A test framework or a future wraps what it was given. Where the project wraps a fault, it has handled it.
  if (!kind) return thrown.frames[0]?.path ? undefined : faultAmong(causes, run);
  const site = thrown.frames.find(({ path }) => path);
  if (site && (isRefusal(name, thrown, site, run) || run.isDriver(site.path ?? '', site.line)))
    return undefined;
  const oracle = EXHAUSTION.includes(kind) ? 'resource' : 'runtime';
  return site || oracle === 'resource'
    ? { oracle, kind, summary: name, frames: inTree(thrown.frames) }
    : undefined;
}

/** The project throws it on purpose, has a library check throw it, or says in the method's Javadoc that it does. */
function isRefusal(name: string, { frames }: Thrown, site: Frame, { read }: ObservedRun): boolean {
  const lines = read(site.path ?? '').split('\n');
  const above = lines.slice(0, site.line).join('\n');
  const javadoc = above.slice(Math.max(0, above.lastIndexOf('/**'))).split('*/')[0] ?? '';
  const documented = name.endsWith('IndexOutOfBoundsException') ? '\\w*IndexOutOfBoundsException' : name;
  return (
    new RegExp(`\\bnew\\s+[\\w.]*${name}\\b`).test(lines[site.line - 1] ?? '') ||
    DELIBERATE_CHECK.test(frames[frames.indexOf(site) - 1]?.method ?? '') ||
    new RegExp(`@(throws|exception)\\s+[\\w.]*${documented}\\b`).test(javadoc)
  );
}

/** The JVM's own report gives no lines. */
function fatalSignals(run: ObservedRun): CrashReport[] {
  const [, signal, stack = ''] = FATAL_SIGNAL.exec(run.output) ?? [];
  const frames = [...stack.matchAll(FATAL_FRAME)].map(([, owner = '', method = '']) => {
    const file = `${owner.replace(/^.*\.|\$.*/g, '')}.java`;
    return { owner, method, path: pathOf(owner, file, run), line: 0 };
  });
  const summary = `The JVM crashed with SIG${signal}`;
  return signal ? [{ oracle: 'runtime', kind: signal, summary, frames: inTree(frames) }] : [];
}

function pathOf(owner: string, file: string, { paths, read }: ObservedRun): string | undefined {
  const ownPackage = owner.split('.').slice(0, -1).join('.');
  return paths.find(
    (path) => path.endsWith(file) && posix.basename(path) === file && packageOf(read(path)) === ownPackage,
  );
}

function inTree(frames: Frame[]): CrashReport['frames'] {
  return frames.flatMap(({ owner, method, path, line }) =>
    // The number of a lambda or an anonymous class moves when the fix adds another.
    path ? { symbol: `${owner}::${method}`.replace(/\$\d+/g, ''), path: `${TREE}/${path}`, line } : [],
  );
}
