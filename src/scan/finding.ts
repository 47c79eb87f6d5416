import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeText, sha256 } from '../host/index.js';
import type { LocatedFile } from '../locate/locators/locator.js';
import { strikeSecrets } from './strike-secrets.js';

const EXCERPTS = 3;
const EXCERPT_CHARS = 240;

/** A place to review. It is not a proven vulnerability. */
export interface Finding {
  /** Relative to the scanned folder. */
  path: string;
  cwe: string;
  score: number;
  /** From 1, the most telling first. Empty when the agent names only the file. */
  lines: number[];
  excerpts: { line: number; text: string; reason: string }[];
  reasons: string[];
  /** Of the weakness, the path and the text of the first line: it lasts when code above moves. */
  fingerprint: string;
}

export async function toFinding(
  { dir, prefix }: { dir: string; prefix: string },
  cwe: string,
  { path, score, lines = [], reasons = [] }: LocatedFile & { score: number },
): Promise<Finding> {
  const text = lines.length > 0 ? decodeText(await readFile(join(dir, path))) : '';
  const source = text.split(/\r?\n/);
  // Excerpts go into logs and to code-scanning services.
  const shown = (await strikeSecrets(path, text)).text.split(/\r?\n/);
  const places = lines.filter(
    ({ line }, index) => line <= source.length && lines.findIndex((other) => other.line === line) === index,
  );
  const textAt = (line: number): string => source[line - 1] ?? '';
  return {
    path,
    cwe,
    score: Number(score.toFixed(4)),
    lines: places.map(({ line }) => line),
    excerpts: places.slice(0, EXCERPTS).map(({ line, reason }) => ({
      line,
      text: (shown[line - 1] ?? '').trim().slice(0, EXCERPT_CHARS),
      reason,
    })),
    reasons,
    fingerprint: sha256(
      [cwe, prefix + path, textAt(places[0]?.line ?? 0).replace(/\s+/g, '')].join('\0'),
    ).slice(0, 32),
  };
}
