import { wilsonInterval } from './wilson-interval.js';

const NO_WIDTH = 1e-9;

/** A `rate` lies between 0 and 1, and a `difference` between -1 and 1. */
export type Scale = 'rate' | 'difference';

/**
 * Resampling units that all agree gives an interval of no width, though the next unit may differ.
 * Wilson's bound for 0 of `units` says how large a share may, and each end moves that share of the
 * way to its limit. So 0 of n and n of n get Wilson's own interval. Other intervals stay as they are.
 */
export function withWidth(interval: [number, number], units: number, scale: Scale): [number, number] {
  const [value, high] = interval;
  if (high - value > NO_WIDTH) return interval;
  const [, unseen] = wilsonInterval(0, units);
  // A difference that every unit shows keeps its sign, as it would with any spread on one side of 0.
  const least = scale === 'difference' && value < NO_WIDTH ? -1 : 0;
  const most = value > -NO_WIDTH ? 1 : 0;
  return [value - unseen * (value - least), value + unseen * (most - value)];
}
