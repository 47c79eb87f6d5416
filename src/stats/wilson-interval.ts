const Z_95 = 1.959963984540054;

/** The 95% Wilson score interval of a proportion. */
export function wilsonInterval(successes: number, trials: number): [number, number] {
  if (trials === 0) return [0, 1];
  const square = Z_95 ** 2;
  const centre = (successes + square / 2) / (trials + square);
  const half =
    (Z_95 * Math.sqrt((successes * (trials - successes)) / trials + square / 4)) / (trials + square);
  return [successes === 0 ? 0 : centre - half, successes === trials ? 1 : centre + half];
}
