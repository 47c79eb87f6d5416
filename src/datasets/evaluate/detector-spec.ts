import { basename } from 'node:path';
import { InputError } from '../../errors/index.js';

export type DetectorSpec = { name: string; text: string } & (
  | { type: 'tokens' }
  | { type: 'scores'; path: string }
  | { type: 'command'; command: string }
);

/** `tokens`, `scores:FILE` or `command:COMMAND`, each with an optional `NAME=` in front. */
export function parseDetectorSpec(given: string): DetectorSpec {
  const [, name, text = given] = given.match(/^([\p{L}\p{N}][\p{L}\p{N}_.+-]*)=(.*)$/su) ?? [];
  const [, type, argument = ''] = text.match(/^(scores|command):(.+)$/s) ?? [];
  if (text === 'tokens') return { type: text, name: name ?? text, text };
  if (type === 'command') return { type, name: name ?? type, text, command: argument };
  if (type === 'scores')
    return { type, name: name ?? (basename(argument).split('.')[0] || type), text, path: argument };
  throw new InputError(
    `"${given}" is no detector. Give tokens, [NAME=]scores:FILE or [NAME=]command:COMMAND.`,
  );
}
