import { basename } from 'node:path';
import { InputError } from '../../errors/index.js';
import { METHOD_NAMES, type MethodName, type MethodSettings, parseSettings } from './neural/methods.js';

export type DetectorSpec = { name: string; text: string } & (
  | { type: 'tokens' }
  | { type: 'method'; method: MethodName; settings: MethodSettings }
  | { type: 'scores'; path: string }
  | { type: 'command'; command: string }
);

const NAME = String.raw`[\p{L}\p{N}][\p{L}\p{N}_.+-]*`;
const SPEC = new RegExp(`^(?:(?<name>${NAME})=)?(?<text>(?<kind>[^:]*)(?::(?<argument>.+))?)$`, 'su');
const KINDS = ['tokens', ...METHOD_NAMES, 'scores', 'command'];

/** Whether a word of a command line is meant as a detector, even one with a wrong setting. */
export function namesDetector(given: string): boolean {
  return KINDS.includes(given.match(SPEC)?.groups?.kind ?? '');
}

/** `tokens`, `METHOD[:SETTINGS]`, `scores:FILE` or `command:COMMAND`, each with an optional `NAME=` in front. */
export function parseDetectorSpec(given: string): DetectorSpec {
  const { name, text = given, kind, argument } = given.match(SPEC)?.groups ?? {};
  const method = METHOD_NAMES.find((known) => known === kind);
  if (text === 'tokens') return { type: text, name: name ?? text, text };
  if (method)
    return { type: 'method', name: name ?? method, text, method, settings: parseSettings(method, argument) };
  if (kind === 'command' && argument) return { type: kind, name: name ?? kind, text, command: argument };
  if (kind === 'scores' && argument)
    return { type: kind, name: name ?? (basename(argument).split('.')[0] || kind), text, path: argument };
  throw new InputError(
    `"${given}" is no detector. Give tokens, ${METHOD_NAMES.join(', ')}, scores:FILE or command:COMMAND, with NAME= in front to name it.`,
  );
}

/** Whether it runs as a program, whose data, models and logs `--out` keeps. */
export function isProgram({ type }: DetectorSpec): boolean {
  return type === 'method' || type === 'command';
}
