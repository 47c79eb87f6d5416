import { statSync } from 'node:fs';
import { namesDetector } from '../../datasets/index.js';
import { InputError } from '../../errors/index.js';

/**
 * Lets `--detector a b c` name three. A variadic flag would also take the files in `--detector a FILE...`,
 * so the flag takes one word, and the others are picked out of the arguments here.
 */
export function filesAndDetectors(
  words: readonly string[],
  flagged: readonly string[] | undefined,
  commandLine: readonly string[],
): { files: string[]; detectors?: string[] } {
  if (!flagged) return { files: [...words] };
  const isDetector = (word: string): boolean =>
    namesDetector(word) && !statSync(word.replace(/^[^=/]+=/, ''), { throwIfNoEntry: false })?.isFile();
  const files = words.filter((word) => !isDetector(word));
  if (files.length === 0) throw new InputError("Only detectors are given. Name the dataset's files too.");
  const position = (spec: string): number =>
    commandLine.findIndex((word) => word === spec || word === `--detector=${spec}`);
  const detectors = [...flagged, ...words.filter(isDetector)].sort((a, b) => position(a) - position(b));
  return { files, detectors };
}
