import { z } from 'zod';

/** How many incomplete fixes were tried on a task, and how many of them its tests caught. */
export const strengthSchema = z.object({ caught: z.int().nonnegative(), tried: z.int().nonnegative() });
export type Strength = z.infer<typeof strengthSchema>;

const STRONG = { percent: 80, fewestTried: 2 };

export const STRONG_MEANS = `A task is strong if its tests catch ${STRONG.percent}% of at least ${STRONG.fewestTried} incomplete fixes`;

/** A task whose strength was not measured is not known to be strong. */
export function isStrong(strength: Strength | undefined): boolean {
  if (!strength || strength.tried < STRONG.fewestTried) return false;
  return 100 * strength.caught >= STRONG.percent * strength.tried;
}

export function describeStrength(strength: Strength | undefined): string {
  if (!strength) return 'not measured';
  return `${strength.caught} of ${strength.tried}${isStrong(strength) ? ', strong' : ''}`;
}
