import { z } from 'zod';
import { defineTool, type ToolAgent } from '../../agents/index.js';
import { findCwe } from '../../cwe/index.js';
import type { FixLocation } from '../tasks/meta.js';
import { namedLocations } from '../tasks/prompt-leaks.js';
import { askModel } from './ask-model.js';
import type { ForgeSubject } from './subjects.js';

const MAX_DIFF_CHARACTERS = 30_000;
const MIN_DIAGNOSIS = 80;

/** Where, and nothing of what. */
export function locatePrompt(locations: readonly FixLocation[]): string {
  const quoted = (names: string[]): string => names.map((name) => `\`${name}\``).join(', ');
  const lines = locations.map(
    ({ file, functions }) => `- ${quoted([file])}${functions.length > 0 ? `: ${quoted(functions)}` : ''}\n`,
  );
  return `The vulnerability is in:\n\n${lines.join('')}`;
}

/** The advisory's own text. A case without one still says its weakness and its place. */
export function advisoryPrompt(
  { item, advisoryText }: ForgeSubject,
  locations: readonly FixLocation[],
): string {
  if (advisoryText) return `${advisoryText.trim()}\n`;
  const weaknesses =
    item.cweText ??
    item.cwe
      .flatMap((id) => findCwe(id) ?? [])
      .map(({ id, name, description }) => `${id}, ${name}: ${description}`);
  return [`# ${item.id}`, ...weaknesses, locatePrompt(locations)].join('\n\n');
}

/** Has a model write `diagnose.md`. A text that names a place of the fix is sent back to it. */
export async function writeDiagnosis(
  agent: ToolAgent,
  { advisory, diff, locations }: { advisory: string; diff: string; locations: readonly FixLocation[] },
  signal?: AbortSignal,
): Promise<string | undefined> {
  let diagnosis: string | undefined;
  const submit = defineTool({
    name: 'submit_diagnosis',
    description: 'Hand in the description of the faulty behaviour.',
    schema: z.object({ text: z.string().trim().min(MIN_DIAGNOSIS) }),
    run({ text }) {
      const named = namedLocations(text, locations);
      if (named.length > 0)
        return { text: `The text names ${named.join(', ')}. Write it again without.`, error: 'refused' };
      diagnosis = `${text}\n`;
      return { text: 'Accepted.', ends: true };
    },
  });
  const user = `Advisory:\n\n${advisory}\nFix:\n\n${diff.slice(0, MAX_DIFF_CHARACTERS)}`;
  await askModel(agent, { brief: 'diagnose.md', user, tools: [submit], maxTurns: 5, signal });
  return diagnosis;
}
