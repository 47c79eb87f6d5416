import { describeCwe } from '../../cwe/index.js';
import type { Question } from './locator.js';

/** A case's own descriptions go before MITRE's. */
export function questionOf(cwe: string[], ownText?: string[]): Question {
  const paired = ownText?.length === cwe.length;
  const own = ownText?.map((text, index) =>
    paired && !/^CWE-/.test(text) ? `${cwe[index]}: ${text}` : text,
  );
  return { cwe, weaknesses: own?.length ? own : cwe.map(describeCwe) };
}
