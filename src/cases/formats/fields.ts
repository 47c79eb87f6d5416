import { posix } from 'node:path';
import { z } from 'zod';

export const text = z.string().trim().min(1, 'is empty');

/** Exports from tables write an absent value as null or as an empty string. */
export function optional<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());
}

export const revision = text
  .regex(/^[^-\s]\S*$/, 'is not a commit')
  .transform((value) => (/^[0-9a-f]{40}/i.test(value) ? value.toLowerCase() : value));

export const year = z.coerce.number({ error: 'is not a year' }).int('is not a year');

export function hexHash(digits: number): z.ZodType<string> {
  return text.toLowerCase().regex(new RegExp(`^[0-9a-f]{${digits}}$`), `is not ${digits} hexadecimal digits`);
}

export const labelList = z
  .array(
    text
      // A list made on Windows has backslashes.
      .transform((path) => posix.normalize(path.replaceAll('\\', '/')))
      .refine((path) => !/^(\/|\.\.(\/|$))/.test(path), 'points outside the tree'),
  )
  .transform((paths) => [...new Set(paths)]);
