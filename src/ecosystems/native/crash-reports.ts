import type { CrashReport, Sanitizer } from '../measuring.js';

const TOOLS: Record<string, Sanitizer> = {
  Address: 'asan',
  Memory: 'msan',
  Thread: 'tsan',
  UndefinedBehavior: 'ubsan',
};
const SANITIZER_FRAME = /^\s*#\d+ (.*) at (.*):(\d+)$/;
const VALGRIND_FRAME = /^==\d+== +(?:at|by) 0x\w+: (.*?)(?: \((?:(\/.*):(\d+)|in .*|[^()]*:\d+)\))?$/;
const VALGRIND_KINDS: [RegExp, string][] = [
  [/^Invalid (read|write)/, 'invalid-$1'],
  [/^(Invalid|Mismatched) free/, 'invalid-free'],
  [/^(Conditional jump|Use of uninit|Syscall param)/, 'uninitialised-value'],
  [/^Source and destination overlap/, 'param-overlap'],
  [/^[\d,]+ .*definitely lost/, 'leak'],
  [/^Process terminating with default action of signal \d+ \(SIG(SEGV|ABRT|FPE|BUS|ILL)\)/, '$1'],
];

/** Each report with its first stack: later ones tell where memory was allocated or freed. */
export function parseReports(text: string): CrashReport[] {
  const reports: CrashReport[] = [];
  let collecting = false;
  for (const line of text.split('\n')) {
    const frame = SANITIZER_FRAME.exec(line) ?? VALGRIND_FRAME.exec(line);
    const head = frame ? undefined : headOf(line);
    const last = reports.at(-1);
    if (head) {
      reports.push({ ...head, frames: [] });
      collecting = true;
    } else if (frame && collecting) {
      last?.frames.push({ symbol: frame[1] ?? '', path: frame[2] ?? '', line: Number(frame[3] ?? 0) });
    } else if (last) {
      if (last.frames.length > 0) collecting = false;
      const access = /^(READ|WRITE) of size \d+/.exec(line)?.[0];
      if (access && collecting) last.summary += `, ${access}`;
      const named = /^SUMMARY: UndefinedBehaviorSanitizer: ([\w-]+)/.exec(line)?.[1];
      if (named && last.kind === 'undefined-behavior') last.kind = named;
    }
  }
  return reports;
}

function headOf(line: string): Omit<CrashReport, 'frames'> | undefined {
  const undefinedBehaviour = /: runtime error: (.*)/.exec(line)?.[1];
  if (undefinedBehaviour) {
    return {
      oracle: 'ubsan',
      kind: 'undefined-behavior',
      summary: `UBSan: ${undefinedBehaviour.replace(/0x[\da-f]+/g, 'ADDRESS')}`,
    };
  }
  if (line.startsWith('Direct leak of'))
    return { oracle: 'lsan', kind: 'leak', summary: `LSan: ${line.replace(/ allocated from:/, '')}` };
  // MSan and TSan say WARNING where the others say ERROR.
  const [, level, tool = '', message = ''] = /(ERROR|WARNING): (\w+)Sanitizer: (.*)/.exec(line) ?? [];
  const oracle = TOOLS[tool];
  if (oracle && (level === 'ERROR' || oracle !== 'asan')) {
    const kind = /^attempting free/.test(message)
      ? 'bad-free'
      : (/^(?:attempting )?(data race|thread leak|[\w-]+)/.exec(message)?.[1] ?? 'fault').replace(' ', '-');
    return { oracle, kind, summary: `${oracle.slice(0, -2).toUpperCase()}an: ${kind}` };
  }
  const said = /^==\d+== (\S.*)/.exec(line)?.[1] ?? '';
  const [pattern, kind = ''] = VALGRIND_KINDS.find(([known]) => known.test(said)) ?? [];
  const matched = pattern?.exec(said);
  return matched
    ? { oracle: 'valgrind', kind: kind.replace('$1', matched[1] ?? ''), summary: `Valgrind: ${said}` }
    : undefined;
}
