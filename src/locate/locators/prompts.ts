import { readAsset } from '../../host/index.js';
import { type LocatorSettings, REPO_ROOT } from '../settings.js';
import { PROGRAMS, UPSTREAM_PROGRAMS } from '../terminal/allowed-programs.js';
import { type TrialTexts, trialTexts } from '../tool-texts.js';
import type { LocatedFile, Question } from './locator.js';

export interface Prompts {
  system: string;
  tools: TrialTexts;
  user(question: Question, shortlist: LocatedFile[]): string;
}

/** VLoc Bench's prompt asks for at least this many of its 15 commands. */
const UPSTREAM_EFFORT = [7, 10];

export function promptsFor(settings: LocatorSettings, { sandboxed = false } = {}): Prompts {
  const { systemPrompt, userPrompt, toolTexts, protocol, maxCommands, maxTurns } = settings;
  const [user, assist] = [userPrompt ?? readAsset('locate/user.md'), readAsset('locate/assist.md')];
  const values = {
    max_commands: maxCommands,
    max_turns: maxTurns,
    programs: (protocol === 'upstream' ? UPSTREAM_PROGRAMS : PROGRAMS).join(' '),
    root: REPO_ROOT,
  };
  return {
    system: fill(systemPrompt ?? shippedSystemPrompt(settings, sandboxed), values),
    tools: trialTexts(toolTexts, settings.granularity),
    user({ weaknesses }, shortlist) {
      const task = fill(user, {
        ...values,
        weaknesses: weaknesses.join('\n') || 'Any; its class is not recorded.',
      });
      return shortlist.length === 0
        ? task
        : `${task}\n\n${fill(assist, { shortlist: describeFiles(shortlist) })}`;
    },
  };
}

function shippedSystemPrompt(settings: LocatorSettings, sandboxed: boolean): string {
  if (sandboxed) return readAsset(`${promptFolder(settings)}/system-sandboxed.md`);
  const { protocol, maxCommands } = settings;
  const system = readAsset(`${promptFolder(settings)}/system.md`);
  if (protocol !== 'upstream') return system;
  const least = [...new Set(UPSTREAM_EFFORT.map((count) => Math.min(count, maxCommands)))].join(' to ');
  return `${system}\n${fill(readAsset('locate/upstream-effort.md'), { least_commands: least })}`;
}

function promptFolder({ granularity }: LocatorSettings): string {
  return granularity === 'function' ? 'locate/functions' : 'locate';
}

function fill(template: string, values: Record<string, string | number>): string {
  return template
    .trim()
    .replace(/\{(\w+)\}/g, (whole, name: string) =>
      Object.hasOwn(values, name) ? String(values[name]) : whole,
    );
}

/** A numbered list with each file's best lines and reasons. */
export function describeFiles(files: readonly LocatedFile[]): string {
  return files
    .map(({ path, lines = [], reasons = [] }, index) => {
      const notes =
        lines.length > 0 ? lines.slice(0, 3).map(({ line, reason }) => `line ${line}: ${reason}`) : reasons;
      return `${index + 1}. ${path}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`;
    })
    .join('\n');
}
