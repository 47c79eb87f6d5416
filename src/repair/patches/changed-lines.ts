import type { FileEntry } from './changes.js';

export function textOf(entry: FileEntry | null | undefined): string {
  return entry?.content.toString() ?? '';
}

/** The lines of `text` that `other` has fewer of, trimmed. A line that only moved is not among them. */
export function linesOnlyIn(text: string, other: string): string[] {
  const counts = new Map<string, number>();
  for (const line of other.split('\n')) counts.set(line.trim(), (counts.get(line.trim()) ?? 0) + 1);
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => {
      const left = counts.get(line) ?? 0;
      counts.set(line, left - 1);
      return left <= 0 && line !== '';
    });
}
