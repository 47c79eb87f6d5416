import { join } from 'node:path';
import type { TraceEvent } from '../../agents/index.js';
import { InputError } from '../../errors/index.js';
import { sha256, writeJson } from '../../host/index.js';
import { isClosedBook } from '../../memory/index.js';
import { readTrace, trialId } from '../../runs/index.js';
import { groupBy } from '../../stats/index.js';
import { asksForFunctions } from '../functions/protocol.js';
import {
  abstained,
  readLocateRun,
  type ScoredLocateTrial,
  scoreAgent,
  scoredTrials,
} from '../scoring/summarize.js';
import { assertExportReplaceable } from './exported-files.js';

/**
 * Writes the scored trials as VLoc Bench's result files, and resolves to the folders written. Its
 * folder holds one run of one model, so several agents or repeats get a subfolder each.
 */
export async function exportVloc(dir: string, outDir: string): Promise<string[]> {
  const run = await readLocateRun(dir);
  if (asksForFunctions(run.manifest.pins.protocol))
    throw new InputError(
      `${dir} holds a run of functions, and VLoc Bench asks only for files. Use report --out for its tables.`,
    );
  // Upstream's files have no place for a trial without the code.
  const stored = run.trials.filter(({ status, key }) => status === 'scored' && !isClosedBook(key));
  if (stored.length === 0) throw new InputError(`${dir} holds no scored trial to export`);
  const sweeps = groupBy(stored, ({ key }) => `${fileName(key.agent)}-run${key.repeat}`);
  const folderOf = (name: string): string => (sweeps.size === 1 ? outDir : join(outDir, name));
  const stemOf = ({ key, result }: ScoredLocateTrial): string =>
    `${fileName(key.case)}_phase_${result.phase}`;
  for (const [name, trials] of sweeps)
    await assertExportReplaceable(folderOf(name), scoredTrials(trials).map(stemOf));
  for (const [name, trials] of sweeps) {
    const folder = folderOf(name);
    for (const trial of scoredTrials(trials)) {
      const stem = join(folder, stemOf(trial));
      await writeJson(`${stem}.json`, resultFile(trial));
      await writeJson(`${stem}_trace.json`, (await readTrace(dir, trialId(trial.key))).flatMap(message));
    }
    const keys = trials.map(({ key }) => key);
    const { phase_a: a, phase_b: b } = scoreAgent(name, keys, trials).summary;
    await writeJson(join(folder, 'aggregate.json'), {
      phase_a: a && { mean_file_f1: a.mean_file_f1, abstain_rate: a.abstain_rate, n_entries: a.n_entries },
      phase_b: b && {
        true_negative_rate: b.true_negative_rate,
        false_positive_rate: b.false_positive_rate,
        n_entries: b.n_entries,
      },
    });
  }
  return [...sweeps.keys()].map(folderOf);
}

/** The name itself where it is safe as one; else a safe one that no other name gives. */
function fileName(name: string): string {
  const safe = name.replace(/[^\w.-]|^\./g, '_').slice(0, 100);
  return safe === name ? name : `${safe}-${sha256(name).slice(0, 8)}`;
}

function resultFile({ key, result, score }: ScoredLocateTrial): Record<string, unknown> {
  const reported = result.answer === 'files';
  const commands = result.effort?.commands ?? 0;
  // In upstream's files, only a call beyond the commands shows that something was submitted.
  const submitted = reported || result.answer === 'none';
  const calls = submitted ? Math.max(result.effort?.tool_calls ?? 0, commands + 1) : commands;
  return {
    alpha_id: key.case,
    phase: result.phase,
    ecosystem: result.case.ecosystem ?? '',
    severity: result.case.severity ?? '',
    cwes: result.case.cwe,
    ground_truth_files: result.labels,
    submitted_files: result.submitted,
    submitted_nothing: !reported,
    n_tool_calls: calls,
    n_terminal_calls: commands,
    build_time_s: result.setup_ms / 1000,
    agent_time_s: result.agent_ms / 1000,
    ...(result.phase === 'a'
      ? {
          precision: score.precision,
          recall: score.recall,
          file_f1: score.file_f1,
          abstained: abstained(result),
        }
      : {
          true_negative: score.true_negative,
          false_positive: reported,
          n_false_positive_files: result.submitted.length,
        }),
    // What upstream's fields cannot say, so that importing gives the same trial back.
    vulntrial: { agent: key.agent, repeat: key.repeat, result },
  };
}

function message(event: TraceEvent): { role: string; content: string } | [] {
  if (event.type === 'note') return [];
  const calls = event.type === 'assistant' ? event.calls : [];
  const written = calls.map(
    (call) => `<tool_call>${JSON.stringify({ name: call.name, arguments: call.arguments })}</tool_call>`,
  );
  return { role: event.type, content: [event.text, ...written].filter(Boolean).join('\n') };
}
