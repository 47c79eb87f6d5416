import { quote } from 'shlex';
import { type Guest, MEASURINGS } from '../../ecosystems/index.js';
import { fillTemplate, readAsset } from '../../host/index.js';
import { runEnvironment, underOracle } from '../lab/instrumentation.js';
import { type Attempt, type Finding, runsOf, type Variant } from '../model/attempt.js';
import { shows, signatureOf, siteOf } from '../verdict/observations.js';
import { violationsOf } from '../verdict/witness.js';

/** How a violation shows to a reader without the harness. Reaching the time limit always counts. */
export interface Symptom {
  output_matches?: string;
  exit_code?: number | 'nonzero';
}

const REPORT_LINE: Partial<Record<Finding['oracle'], string>> = {
  asan: 'ERROR: AddressSanitizer',
  lsan: 'ERROR: LeakSanitizer',
  msan: 'WARNING: MemorySanitizer',
  tsan: 'WARNING: (ThreadSanitizer|DATA RACE)',
  valgrind: '^==\\d+== +at 0x',
  runtime: MEASURINGS.flatMap(({ crashes }) => crashes?.symptom ?? []).join('|'),
};

export function symptomOf({ plan }: Attempt, finding: Finding | undefined, guest?: Guest): Symptom {
  if (plan.oracle.type === 'assertion' && (finding?.oracle ?? 'assertion') === 'assertion')
    return plan.oracle.violated_when;
  const inGuest = plan.route === 'full_project' && guest?.symptomOfOracle(finding?.oracle ?? 'asan');
  if (inGuest) return { output_matches: inGuest };
  if (!finding) return { output_matches: '(ERROR|WARNING): \\w+Sanitizer' };
  if (finding.kind === 'stack-overflow' || finding.kind === 'out-of-memory')
    return { output_matches: [REPORT_LINE.asan, REPORT_LINE.runtime].filter(Boolean).join('|') };
  // Outside the sandbox, the memory limit is one on address space, and shows as a failure.
  if (finding.kind === 'memory-limit') return { exit_code: 'nonzero' };
  if (finding.oracle !== 'ubsan') return { output_matches: REPORT_LINE[finding.oracle] };
  // Old code has undefined behaviour of other kinds all over.
  const file = (siteOf(finding)?.file.split('/').at(-1) ?? '').replace(/\W/g, '\\$&');
  return { output_matches: `UndefinedBehaviorSanitizer: ${finding.kind} \\S*${file}` };
}

function settings({ plan }: Attempt, symptom: Symptom): string[] {
  const assign = (values: Record<string, string | number | undefined>): string[] =>
    Object.entries(values).map(([name, value]) => `${name}=${quote(String(value ?? ''))}`);
  return [
    ...assign(runEnvironment(plan, { traced: false })).map((assignment) => `export ${assignment}`),
    ...assign({
      SETUP: plan.setup,
      BUILD: plan.build,
      RUN: underOracle(plan, plan.run),
      SECONDS_ALLOWED: plan.timeout_seconds,
      MEMORY_KB: plan.oracle.type === 'resource' ? plan.oracle.memory_mb * 1024 : undefined,
      PATTERN: symptom.output_matches,
      EXIT_CODE: symptom.exit_code,
    }),
  ];
}

function fill(asset: string, parts: Record<string, string>): string {
  return fillTemplate(`audit/${asset}`, { judge: readAsset('audit/judge.sh'), ...parts });
}

export function witnessScript(attempt: Attempt, symptom: Symptom): string {
  return fill('witness-test.sh', { settings: settings(attempt, symptom).join('\n') });
}

/** It covers every attempt alike, so it does not tell which one decided. */
export function replayScript(attempts: Attempt[], guest?: Guest): string {
  const blocks = attempts.map((attempt) => {
    const violations = violationsOf(attempt);
    const finding = (violations.find(({ persists }) => !persists) ?? violations[0])?.finding;
    const steps = attempt.variants.flatMap((variant) => variantSteps(attempt, variant, finding));
    const body = [...settings(attempt, symptomOf(attempt, finding, guest)), ...steps].map(
      (line) => `  ${line}`,
    );
    return [`if [ "\${wanted:-${attempt.number}}" = ${attempt.number} ]; then`, ...body, 'fi', ''].join('\n');
  });
  return fill('replay.sh', { attempts: blocks.join('\n') });
}

function variantSteps(attempt: Attempt, { name, files }: Variant, finding: Finding | undefined): string[] {
  const [run] = runsOf(attempt, name);
  if (!run) return [];
  const seen = finding !== undefined && shows(run, signatureOf(finding));
  return [
    'lay_out',
    ...Object.entries(files).map(([path, from]) =>
      from ? `put ${quote(path)} ${quote(from)}` : `rm -f -- ${quote(path)}`,
    ),
    `compare ${quote(`${attempt.number}-${name}`)} ${run.limit ? 'any' : run.exit_code} ${seen ? 'yes' : 'no'}`,
  ];
}
