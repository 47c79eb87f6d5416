import { findPasswords } from './find-passwords.js';

export interface StruckText {
  text: string;
  /** From 1: the lines on which a secret starts. */
  lines: number[];
}

/** Puts `*` for each character of a token or a password, so that lines and columns stay where they were. */
export async function strikeSecrets(path: string, text: string): Promise<StruckText> {
  const { findTokens } = await import('./find-tokens.js');
  const spans = [...findTokens(path, text), ...findPasswords(path, text)].sort((a, b) => a.start - b.start);
  const lines = new Set<number>();
  let struck = '';
  let line = 1;
  for (const { start, end } of spans) {
    const kept = text.slice(struck.length, start);
    const secret = text.slice(struck.length + kept.length, end);
    line += lineBreaks(kept);
    if (secret !== '') lines.add(line);
    line += lineBreaks(secret);
    struck += kept + secret.replace(/[^\r\n]/g, '*');
  }
  return { text: struck + text.slice(struck.length), lines: [...lines] };
}

function lineBreaks(text: string): number {
  return text.split('\n').length - 1;
}
