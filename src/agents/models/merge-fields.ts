import { isJsonObject, type JsonObject } from '../toolbox.js';

/** JSON Merge Patch (RFC 7386): objects merge, null removes a field, and anything else replaces it. */
export function mergeFields(target: JsonObject, patch: JsonObject): JsonObject {
  const merged = new Map(Object.entries(target));
  for (const [name, value] of Object.entries(patch)) {
    const old = merged.get(name);
    if (value === null) merged.delete(name);
    else if (isJsonObject(value)) merged.set(name, mergeFields(isJsonObject(old) ? old : {}, value));
    else if (value !== undefined) merged.set(name, value);
  }
  return Object.fromEntries(merged);
}
