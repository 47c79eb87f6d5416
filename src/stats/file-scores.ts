export interface FileScores {
  precision: number;
  recall: number;
  file_f1: number;
}

/** On sets of paths. Submitting nothing scores 0. */
export function fileScores(submitted: readonly string[], labels: readonly string[]): FileScores {
  const wanted = new Set(labels);
  if (!submitted.some((path) => wanted.has(path))) return { precision: 0, recall: 0, file_f1: 0 };
  const given = new Set(submitted);
  let hits = 0;
  for (const path of given) if (wanted.has(path)) hits++;
  return {
    precision: hits / given.size,
    recall: hits / wanted.size,
    file_f1: (2 * hits) / (given.size + wanted.size),
  };
}
