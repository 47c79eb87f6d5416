import type { EpisodeContext, EpisodeResult, Tool, ToolAgent } from '../agents/index.js';
import { fillTemplate, readAsset, sha256 } from '../host/index.js';
import { withoutAdvisoryIds } from './project-name.js';

/** The `variant` of a closed-book trial's key, in every track. */
export const CLOSED_BOOK = 'closed-book';

const SILENT_TURNS = 3;
const PROMPTS = ['system', 'user', 'reminder'] as const;

/** What a model is asked to name. */
type Granularity = 'file' | 'function';

/** All that a model is told without the code. */
export interface ClosedBookQuestion {
  /** From `projectName`. */
  project: string;
  /** The vulnerable release. */
  version?: string;
  /** The day of the fix, or its year. The model is told no more than the month. */
  date?: string;
  /** One description for each weakness. */
  weaknesses: string[];
}

export function isClosedBook({ variant }: { variant: string }): boolean {
  return variant === CLOSED_BOOK;
}

/** Puts the question to an agent whose only tool is `submit`. */
export function askClosedBook(
  agent: ToolAgent,
  {
    question,
    submit,
    maxTurns,
    granularity,
  }: { question: ClosedBookQuestion; submit: Tool; maxTurns: number; granularity?: Granularity },
  context: EpisodeContext,
): Promise<EpisodeResult> {
  const values = {
    project: projectAsOf(question),
    weaknesses: withoutAdvisoryIds(question.weaknesses.join('\n')) || 'Any; its class is not recorded.',
  };
  const user = fillTemplate('memory/user.md', values).trim();
  const reminder = { text: prompt('reminder', granularity), limit: SILENT_TURNS };
  return agent.run(
    { system: prompt('system', granularity), user, tools: [submit], maxTurns, reminder },
    context,
  );
}

/** What closed-book answers depend on, beside the agent and the case. */
export function closedBookPins(granularity?: Granularity): Record<string, string> {
  return { closed_book_prompt_sha256: sha256(PROMPTS.map((name) => prompt(name, granularity)).join('\n')) };
}

function prompt(name: (typeof PROMPTS)[number], granularity?: Granularity): string {
  const folder = granularity === 'function' && name !== 'user' ? 'memory/functions' : 'memory';
  return readAsset(`${folder}/${name}.md`).trim();
}

function projectAsOf({ project, version, date }: ClosedBookQuestion): string {
  if (version !== undefined) return `${project}, version ${version}`;
  return date === undefined ? project : `${project}, as it was in ${date.slice(0, 'YYYY-MM'.length)}`;
}
