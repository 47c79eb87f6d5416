import type { Command } from 'commander';

/**
 * Whether the words hold `--json` or `--format json` as a flag, and not as another flag's value.
 * Commander cannot say, because it stops reading at the first word that it refuses.
 */
export function asksForJson(program: Command, words: readonly string[]): boolean {
  let command = program;
  for (let at = 0; at < words.length && words[at] !== '--'; at++) {
    const word = words[at];
    if (word === '--json' || word === '--format=json') return true;
    if (word === '--format' && words[at + 1] === 'json') return true;
    if (command.options.some(({ long, required }) => required && long === word)) at++;
    else command = command.commands.find((child) => child.name() === word) ?? command;
  }
  return false;
}
