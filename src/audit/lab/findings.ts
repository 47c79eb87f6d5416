import { posix } from 'node:path';
import {
  type CrashReport,
  MEASURINGS,
  measuringOf,
  showsInterfaceMismatch,
  TREE,
} from '../../ecosystems/index.js';
import type { ExecResult } from '../../sandbox/index.js';
import type { Finding, Frame } from '../model/attempt.js';
import type { Oracle } from '../model/plan.js';
import type { Placement } from '../source/compose-tree.js';
import { INTERFACE_MISMATCH, signatureOf } from '../verdict/observations.js';

/** What it takes to say whose a frame is. */
export interface TreeView {
  placements: Placement[];
  /** The files of both revisions, and the driver's. */
  paths: string[];
  read(path: string): string;
  isDriver(path: string, line: number): boolean;
  /** Whether either revision has the file. */
  isShipped(path: string): boolean;
  declaredInHeader(symbol: string): boolean;
}

const MAX_FRAMES = 64;

const FAILED_CHECK = /\bAssertionError\b|\bDID NOT RAISE\b/;

/** What the oracles saw in one run, each violation once. */
export function findingsOf(result: ExecResult, reports: string, oracle: Oracle, view: TreeView): Finding[] {
  const audited = new Set(view.placements.map(({ file }) => measuringOf(file)));
  const reported = MEASURINGS.flatMap((measuring) => {
    const output = audited.has(measuring) ? `${result.stdout}\n${result.stderr}` : '';
    return (
      measuring.crashes?.parse(reports, {
        ...view,
        output,
        exitCode: result.exitCode,
        timedOut: result.limit === 'time',
      }) ?? []
    );
  })
    .map((report) => placed(report, view))
    // Valgrind also follows the shell, and a library's own leak is not the project's.
    .filter(({ oracle: tool, frames }) => frames.length > 0 || (tool !== 'valgrind' && tool !== 'lsan'))
    // A test that panics in its own lines has failed, which is all that an assertion asks.
    .filter(
      ({ oracle: tool, frames }) => !(oracle.type === 'assertion' && tool === 'runtime' && frames[0]?.driver),
    );
  const all = [
    ...reported,
    ...limitFinding(result),
    ...(reported.length > 0 ? [] : assertionFinding(result, oracle)),
  ];
  return all.filter(
    (finding, at) => all.findIndex((other) => signatureOf(other) === signatureOf(finding)) === at,
  );
}

function placed({ frames: raw, ...report }: CrashReport, view: TreeView): Finding {
  // The frame at which a stack runs out is any of those in the cycle.
  if (report.kind === 'stack-overflow' || report.oracle === 'resource')
    return { ...report, oracle: 'resource', frames: [], public_entry: false };
  const frames = raw.flatMap((frame) => inTree(frame, view) ?? []);
  const entry = frames.findLast(({ driver }) => !driver);
  const name = entry?.symbol.replace(/\(.*/, '').split('::').at(-1) ?? '';
  return {
    ...report,
    frames: frames.slice(0, MAX_FRAMES),
    public_entry: entry !== undefined && (name === 'main' || view.declaredInHeader(name)),
  };
}

function inTree({ symbol, path, line }: CrashReport['frames'][number], view: TreeView): Frame | undefined {
  const absolute = posix.normalize(path);
  // What a command wrote outside the tree can only be its own driver.
  if (absolute.startsWith('/tmp/')) return { symbol, file: absolute, line, function_id: null, driver: true };
  if (!absolute.startsWith(`${TREE}/`)) return undefined;
  const file = absolute.slice(TREE.length + 1);
  const owner = view.placements.find(
    (one) => one.file === file && one.startLine <= line && line <= one.endLine,
  );
  return owner
    ? { symbol, file: owner.upstreamFile, line: line + owner.shift, function_id: owner.id, driver: false }
    : {
        symbol,
        file,
        line,
        function_id: null,
        driver: view.isDriver(file, line),
        shipped: view.isShipped(file),
      };
}

function stackless(oracle: Finding['oracle'], kind: string, summary: string): Finding[] {
  return [{ oracle, kind, summary, frames: [], public_entry: false }];
}

function limitFinding({ limit }: ExecResult): Finding[] {
  const oracle = limit === 'time' ? 'hang' : 'resource';
  return limit ? stackless(oracle, `${limit}-limit`, `The run met its ${limit} limit`) : [];
}

function assertionFinding({ exitCode, limit, stdout, stderr }: ExecResult, oracle: Oracle): Finding[] {
  if (oracle.type !== 'assertion' || limit !== undefined) return [];
  const { exit_code, output_matches } = oracle.violated_when;
  const codeFits =
    exit_code === 'nonzero' ? exitCode > 0 && exitCode < 126 : (exit_code ?? exitCode) === exitCode;
  const output = `${stdout}\n${stderr}`;
  const outputFits = output_matches === undefined || new RegExp(output_matches, 'm').test(output);
  if (!codeFits || !outputFits) return [];
  // An uncaught error gives the same exit code as a failed check.
  const mismatch =
    output_matches === undefined && !FAILED_CHECK.test(output) && showsInterfaceMismatch(output);
  return mismatch
    ? stackless('assertion', INTERFACE_MISMATCH, 'The run failed on a name or a parameter that is not there')
    : stackless('assertion', 'property', `Violated: ${oracle.property.replace(/\.$/, '')}`);
}
