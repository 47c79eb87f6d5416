const MOST_SUBMITTED = 12;

/** How many files a fix changes, each count with its probability. */
export type FixWidths = [files: number, chance: number][];

// A fix of some width is taken for so many draws, in each of which a file comes up with its share.
const chanceAmong = (draws: number, share: number): number => 1 - (1 - Math.min(1, share)) ** draws;

/** The chance that a fix changes a file with this share, or any of some files with this sum of shares. */
export function chanceOfChange(share: number, widths: FixWidths): number {
  return widths.reduce((total, [files, chance]) => total + chance * chanceAmong(files, share), 0);
}

/** How many files to submit: the count with the highest expected F1. `shares` are in falling order. */
export function bestCount(shares: readonly number[], widths: FixWidths): number {
  let best = { count: 0, f1: -1 };
  for (let count = 1; count <= Math.min(MOST_SUBMITTED, shares.length); count++) {
    const f1 = widths.reduce((total, [files, chance]) => {
      const hits = shares.slice(0, count).reduce((sum, share) => sum + chanceAmong(files, share), 0);
      return total + (chance * 2 * hits) / (count + Math.min(files, shares.length));
    }, 0);
    if (f1 > best.f1) best = { count, f1 };
  }
  return best.count;
}
