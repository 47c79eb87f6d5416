import { join } from 'node:path';
import { structuredPatch } from 'diff';
import { measuringOfTree } from '../../ecosystems/index.js';
import { readAsset, readText } from '../../host/index.js';
import { groupBy } from '../../stats/index.js';
import type { Binding, BoundFunction, BoundLabel, Extent } from '../model/binding.js';
import type { AuditSession } from '../session.js';
import { starterOf } from './starter-plan.js';

// What a controller is told. It is built from the binding and the measurements, which hold no expected answer.

const FULL_CHARACTERS = 30_000;
/** For the diffs of all of a commit's labels together. */
const SHORT_CHARACTERS = 3600;
const LEAST_DIFF_CHARACTERS = 500;
const NAMES_SHOWN = 8;

export function excerpt(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  const head = text.slice(0, half).replace(/\n.{0,200}$/, '');
  const tail = text.slice(-half).replace(/^.{0,200}\n/, '');
  return `${head}\n[${text.length - head.length - tail.length} characters left out]\n${tail}`;
}

export function someOf(names: readonly (string | number)[], shown: number = NAMES_SHOWN): string {
  const more = names.length > shown ? ` and ${names.length - shown} more` : '';
  return `${names.slice(0, shown).join(', ')}${more}`;
}

export function boundOf({ record }: AuditSession, label: BoundLabel): BoundFunction | undefined {
  return record.binding.functions.find(({ id }) => id === label.function_id);
}

/** A few kilobytes, for a controller that can read the session's files. */
export function shortBriefing(session: AuditSession): string {
  const { binding } = session.record;
  const each = Math.max(LEAST_DIFF_CHARACTERS, SHORT_CHARACTERS / session.measurable.length);
  const labels = describeLabels(session, (bound) => [changeKinds(bound), excerpt(numberedDiff(bound), each)]);
  return [heading(binding), ...labels, ...guestGuide(binding)].join('\n\n');
}

/** Each function whole, the whole diff and the build, for a controller that has only the vulnerable tree. */
export async function briefing(session: AuditSession): Promise<string> {
  const { binding, dir } = session.record;
  const labels = describeLabels(session, (bound) => [
    ...bound.changes.map(({ kind, text }) => `- ${kind}: ${text}`),
    excerpt(numberedDiff(bound), FULL_CHARACTERS),
    'Vulnerable revision (* marks a disputed line):',
    excerpt(numberedSource(bound), FULL_CHARACTERS),
  ]);
  const diff = excerpt(await readText(join(dir, 'source/fix.diff')), FULL_CHARACTERS);
  const { setup, build, run } = (await starterOf(session))?.plan ?? {};
  const commands = JSON.stringify({ setup, build, run }, null, 2);
  const detected = build || run ? [`## The commands that were detected\n${commands}`] : [];
  return [heading(binding), ...labels, `## The fix\n${diff}`, ...detected, ...guestGuide(binding)].join(
    '\n\n',
  );
}

function guestGuide({ ecosystem }: Binding): string[] {
  const guide = measuringOfTree(ecosystem)?.guest?.guide;
  return guide ? [readAsset(guide).trim()] : [];
}

function heading({ project, fix_sha, files, functions, labels }: Binding): string {
  const pathsOf = (wanted: string): string[] =>
    files.filter(({ role, status }) => role === wanted && status !== 'deleted').map(({ path }) => path);
  const others = functions.filter(({ id }) => !labels.some(({ function_id }) => function_id === id));
  return [
    `# ${project}, fix ${fix_sha}`,
    `Changed code: ${someOf(pathsOf('code')) || 'none'}`,
    `Tests and other files of the fix, which both sides get: ${someOf(pathsOf('test')) || 'none'}`,
    ...(others.length > 0 ? [`Changed, with no label: ${someOf(others.map(({ name }) => name))}`] : []),
  ].join('\n');
}

function describeLabels(session: AuditSession, details: (bound: BoundFunction) => string[]): string[] {
  return session.record.binding.labels.map((label) => {
    const bound = boundOf(session, label);
    const names = [label.dataset, label.instance, label.cve, ...(label.cwe ?? [])].filter(Boolean);
    const head = `## ${label.function_id ?? label.instance}\n${names.join(' ')}`;
    if (!bound || label.barrier) return `${head}\nCannot be measured. It needs ${label.barrier}.`;
    const span = (extent: Extent | null): string =>
      extent ? `${extent.start_line}-${extent.end_line}` : 'gone';
    const place = `Lines ${span(bound.vulnerable)} before the fix, ${span(bound.fixed)} after it.`;
    const origin = bound.generated_from && `Generated from ${bound.generated_from}.`;
    const route = label.obstacle && `It needs ${label.obstacle}, so use the extracted_function route.`;
    return [head, place, origin, route, ...details(bound)].filter(Boolean).join('\n');
  });
}

function changeKinds({ changes }: BoundFunction): string {
  const kinds = [...groupBy(changes, ({ kind }) => kind)].map(([kind, own]) => {
    if (kind === 'context')
      return `context (${someOf(
        own.map(({ text }) => text),
        3,
      )})`;
    const lines = own.flatMap(({ fixed_lines: [fixed], vulnerable_lines: [old] }) => {
      if (fixed) return `+${fixed}`;
      return old ? `-${old}` : [];
    });
    return lines.length > 0 ? `${kind} at ${someOf([...new Set(lines)])}` : kind;
  });
  return `Changes: ${kinds.join('; ') || 'none'}`;
}

/** An added line has its number in the fixed revision, and any other its number in the vulnerable one. */
function numberedDiff({ vulnerable, fixed }: BoundFunction): string {
  if (!fixed) return '';
  const options = { context: 2, maxEditLength: 5000 };
  const patch = structuredPatch('', '', `${vulnerable.text}\n`, `${fixed.text}\n`, '', '', options);
  const hunks = (patch?.hunks ?? []).map(({ oldStart, newStart, lines }) => {
    let before = vulnerable.start_line + oldStart - 1;
    let after = fixed.start_line + newStart - 1;
    const numbered = lines.map((line) => {
      const [mark, text] = [line[0], line.slice(1).trimEnd()];
      const number = mark === '+' ? after : before;
      if (mark !== '+') before++;
      if (mark !== '-') after++;
      return `${mark}${number} ${text}`;
    });
    return numbered.join('\n');
  });
  return hunks.join('\n ...\n');
}

function numberedSource({ vulnerable, changed_lines }: BoundFunction): string {
  const lines = vulnerable.text.split('\n').map((text, index) => {
    const number = vulnerable.start_line + index;
    return `${number}${changed_lines.vulnerable.includes(number) ? '*' : ' '} ${text}`;
  });
  return lines.join('\n');
}
