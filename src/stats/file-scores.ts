export interface FileScores {
  precision: number;
  recall: number;
  file_f1: number;
}

/** On sets of paths. Submitting nothing scores 0. */
export function fileScores(submitted: readonly string[], labels: readonly string[]): FileScores {
  const [given, wanted] = [new Set(submitted), new Set(labels)];
  const hits = [...given].filter((path) => wanted.has(path)).length;
  if (hits === 0) return { precision: 0, recall: 0, file_f1: 0 };
  return {
    precision: hits / given.size,
    recall: hits / wanted.size,
    file_f1: (2 * hits) / (given.size + wanted.size),
  };
}
