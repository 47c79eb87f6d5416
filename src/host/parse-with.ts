import type { z } from 'zod';
import { errorMessage, InputError } from '../errors/index.js';

/** Deeper data would overflow the stack of whatever walks it next. */
const MAX_NESTING = 200;

/** Checks outside data against its schema. `where` names the file, and the line if there is one. */
export function parseWith<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  where: string,
): z.output<Schema> {
  const parsed = schema.safeParse(value, {
    error: (issue) => (issue.code === 'invalid_type' && issue.input === undefined ? 'is missing' : undefined),
  });
  if (parsed.success) return parsed.data;
  const causes = parsed.error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
  throw new InputError(`${where}: ${causes.join('; ')}`);
}

export function parseJson<Schema extends z.ZodType>(
  schema: Schema,
  text: string,
  where: string,
): z.output<Schema> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new InputError(`${where}: not valid JSON (${errorMessage(cause)})`, { cause });
  }
  if (nestsTooDeep(value)) throw new InputError(`${where}: nested past the limit of ${MAX_NESTING} levels`);
  return parseWith(schema, value, where);
}

function nestsTooDeep(value: unknown, depth: number = 1): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (depth > MAX_NESTING) return true;
  for (const inner of Array.isArray(value) ? value : Object.values(value))
    if (nestsTooDeep(inner, depth + 1)) return true;
  return false;
}

/** The lines that fit the schema. Other programs may write between them, and a kill can cut one short. */
export function jsonLines<Schema extends z.ZodType>(schema: Schema, text: string): z.output<Schema>[] {
  return text.split('\n').flatMap((line) => {
    try {
      return [schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}
