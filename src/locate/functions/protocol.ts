import { InputError } from '../../errors/index.js';
import type { LocatorSettings } from '../settings.js';

const FUNCTION_PROTOCOL = 'vulntrial-functions';

/** The protocol's name, by which a run refuses other settings and a report ranks runs apart. */
export function protocolOf({ protocol, granularity }: LocatorSettings): string {
  if (granularity !== 'function') return protocol;
  if (protocol === 'upstream')
    throw new InputError('VLoc Bench asks only for files. Leave out --protocol upstream or --granularity.');
  return FUNCTION_PROTOCOL;
}

export function asksForFunctions(protocol: unknown): boolean {
  return String(protocol).split('+')[0] === FUNCTION_PROTOCOL;
}
