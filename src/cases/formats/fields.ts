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

const DAY = /^\d{4}-\d\d-\d\d/;

/** The day in UTC of a moment. */
export const dayOf = (moment: Date): string => moment.toISOString().slice(0, 10);

/** A day such as 2024-03-09, or a time that begins with one. A time with no zone keeps its day. */
export const day = z.string({ error: 'is not a date such as 2024-03-09' }).transform((given, context) => {
  const value = given.trim();
  const written = value.match(DAY)?.[0] ?? '';
  const moment = new Date(value.replace(' ', 'T').replace(' ', ''));
  if (z.iso.date().safeParse(written).success && !Number.isNaN(moment.getTime()))
    return /[T ].*(Z|[-+]\d\d:?\d\d)$/.test(value) ? dayOf(moment) : written;
  context.addIssue({ code: 'custom', message: 'is not a date such as 2024-03-09' });
  return z.NEVER;
});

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
