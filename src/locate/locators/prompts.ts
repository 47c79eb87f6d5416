import { readAsset } from '../../host/index.js';
import { type LocatorSettings, REPO_ROOT } from '../settings.js';
import { PROGRAMS, UPSTREAM_PROGRAMS } from '../terminal/allowed-programs.js';
import type { LocatedFile, Question } from './locator.js';

export interface Prompts {
  system: string;
  reminder: string;
  user(question: Question, shortlist: LocatedFile[]): string;
}

export function promptsFor({ systemPrompt, protocol, maxCommands, maxTurns }: LocatorSettings): Prompts {
  const [user, assist] = [readAsset('locate/user.md'), readAsset('locate/assist.md')];
  return {
    system: fill(systemPrompt ?? readAsset('locate/system.md'), {
      max_commands: maxCommands,
      max_turns: maxTurns,
      programs: (protocol === 'upstream' ? UPSTREAM_PROGRAMS : PROGRAMS).join(' '),
      root: REPO_ROOT,
    }),
    reminder: readAsset('locate/reminder.md').trim(),
    user({ weaknesses }, shortlist) {
      const task = fill(user, {
        weaknesses: weaknesses.join('\n') || 'Any; its class is not recorded.',
        root: REPO_ROOT,
      });
      return shortlist.length === 0
        ? task
        : `${task}\n\n${fill(assist, { shortlist: describeFiles(shortlist) })}`;
    },
  };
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
