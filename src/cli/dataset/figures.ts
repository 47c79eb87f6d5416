export function count(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function percent(fraction: number | null, digits = 1): string {
  return fraction === null ? '-' : `${(100 * fraction).toFixed(digits)}%`;
}

/** Blocks of text with an empty line between them; absent ones are left out. */
export function paragraphs(...blocks: (string | false | undefined)[]): string {
  return blocks.filter(Boolean).join('\n\n');
}
