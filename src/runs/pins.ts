import { canonicalJson } from '../host/index.js';
import type { TrialKey } from './track.js';

type Pins = Record<string, unknown>;

/**
 * In words, each recorded pin that differs now and on which a scored trial rests. So a wrong
 * address that gave only errors can be corrected in the same folder.
 */
export function changedPins(
  recorded: Pins,
  current: Pins,
  { planned, scored }: { planned: readonly TrialKey[]; scored: readonly TrialKey[] },
): string[] {
  const subjects = (keys: readonly TrialKey[]): Set<string> =>
    new Set(keys.flatMap((key) => [key.case, key.agent]));
  const [known, settled] = [subjects(planned), subjects(scored)];
  return Object.keys(current).flatMap((name) => {
    // `agent X` and `case X` concern the trials of X; any other pin concerns all.
    const subject = name.slice(name.indexOf(' ') + 1);
    const restedOn = name.includes(' ') && known.has(subject) ? settled.has(subject) : scored.length > 0;
    return Object.hasOwn(recorded, name) && restedOn ? differences(name, recorded[name], current[name]) : [];
  });
}

function differences(name: string, before: unknown, now: unknown): string[] {
  if (canonicalJson(before) === canonicalJson(now)) return [];
  if (isRecord(before) && isRecord(now)) {
    return Object.keys({ ...before, ...now }).flatMap((key) =>
      differences(`${name}: ${key}`, before[key], now[key]),
    );
  }
  const show = (value: unknown): string =>
    value === undefined ? 'not set' : canonicalJson(value).slice(0, 80);
  return [`${name} was ${show(before)} and is now ${show(now)}`];
}

function isRecord(value: unknown): value is Pins {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
