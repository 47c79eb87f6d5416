import { isJsonObject, type JsonObject } from '../toolbox.js';

/** Undefined for what is not JSON, such as a proxy's page. */
export function parseBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The objects in a field that may hold one, a list or anything else. */
export function objectsIn(field: unknown): JsonObject[] {
  return [field].flat().filter(isJsonObject);
}

/** Matches any of the ways in which servers word one thing. */
export function anyOf(...wordings: string[]): RegExp {
  return new RegExp(wordings.join('|'), 'i');
}
