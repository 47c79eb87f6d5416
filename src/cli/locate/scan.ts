import { statSync } from 'node:fs';
import { delimiter } from 'node:path';
import { parseAgentSpec } from '../../agents/agent-spec.js';
import { InputError } from '../../errors/index.js';
import { assertReplaceable, printable, writeAtomic } from '../../host/index.js';
import {
  formatScan,
  readBaseline,
  type ScanOptions,
  scan,
  toSarif,
  writeBaseline,
} from '../../scan/index.js';
import { BASELINE_OUTPUT, SCAN_OUTPUT } from '../../scan/scan-output.js';
import { splitSearchPath } from '../../scan/tree-git.js';
import { withInterrupt } from '../interrupt.js';
import { type LocatorFlags, locatorsFrom } from '../options/locator.js';
import { EXIT, type JsonFlag, printNote, printResult } from '../output.js';
import { startProgress } from '../progress.js';

export interface ScanFlags
  extends LocatorFlags,
    JsonFlag,
    Pick<ScanOptions, 'cwe' | 'scope' | 'top' | 'since'> {
  format: 'text' | 'json' | 'sarif';
  all?: boolean;
  out?: string;
  baseline?: string;
  writeBaseline?: string;
  failOnFindings?: boolean;
}

export async function scanPath(path: string, flags: ScanFlags): Promise<void> {
  const { cwe, scope, top, since, out, writeBaseline: acceptInto } = flags;
  const { agents, ...settings } = await locatorsFrom(flags);
  if (agents.length > 1)
    throw new InputError(`scan takes one agent, but got ${agents.join(', ')}. Put the path before --agent.`);
  distrustPrograms(path, agents);
  if (out !== undefined) await assertReplaceable(out, SCAN_OUTPUT);
  if (acceptInto !== undefined) await assertReplaceable(acceptInto, BASELINE_OUTPUT);
  const baseline = flags.baseline === undefined ? undefined : await readBaseline(flags.baseline);
  const earlier =
    acceptInto !== undefined && statSync(acceptInto, { throwIfNoEntry: false })?.size
      ? await readBaseline(acceptInto)
      : undefined;

  const progress = startProgress();
  progress.show(`Scanning ${path}`);
  const gate = { maxCostUsd: flags.maxCost };
  const options = { ...settings, agent: agents[0], cwe, scope, top, since, baseline, gate };
  const report = await withInterrupt((signal) =>
    scan(path, { ...options, signal, notify: progress.note }),
  ).finally(progress.done);

  const format = flags.json && flags.format === 'text' ? 'json' : flags.format;
  const document = format === 'sarif' ? toSarif(report) : report;
  const text = (): string => formatScan(report, { limit: flags.all ? Infinity : undefined });
  if (out !== undefined) {
    await writeAtomic(out, `${format === 'text' ? printable(text()) : JSON.stringify(document, null, 2)}\n`);
  }
  printResult({ json: flags.json || (format !== 'text' && out === undefined) }, document, text);
  if (acceptInto !== undefined) {
    await writeBaseline(acceptInto, report.findings, earlier);
    printNote(`${acceptInto} now accepts these findings.`);
  }
  if (report.errors.length > 0) process.exitCode = EXIT.incomplete;
  else if (flags.failOnFindings && report.findings.length > 0) process.exitCode = EXIT.checkFailed;
}

/**
 * Takes the scanned project's folders off PATH. For an agent that is the user's own command, which may
 * be installed there, they only go last, so that they cannot stand in for the machine's programs.
 */
function distrustPrograms(path: string, agents: string[]): void {
  const { inside, outside } = splitSearchPath(path);
  const ownCommand = agents.some((agent) => 'command' in parseAgentSpec(agent));
  process.env.PATH = [...outside, ...(ownCommand ? inside : [])].join(delimiter);
}
