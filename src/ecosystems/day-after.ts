/** The moment at which a day, given as YYYY-MM-DD, has ended. Clients install what was published before it. */
export function dayAfter(day: string): string {
  return new Date(Date.parse(day) + 24 * 3_600_000).toISOString().replace('.000', '');
}
