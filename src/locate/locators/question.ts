import { findCwe } from '../../cwe/index.js';
import type { Question } from './locator.js';

/** A case's own descriptions go before MITRE's. */
export function questionOf(cwe: string[], ownText?: string[]): Question {
  if (ownText?.length) {
    const paired = ownText.length === cwe.length;
    return {
      cwe,
      weaknesses: ownText.map((text, index) =>
        paired && !/^CWE-/.test(text) ? `${cwe[index]}: ${text}` : text,
      ),
    };
  }
  return {
    cwe,
    weaknesses: cwe.map((id) => {
      const entry = findCwe(id);
      return entry ? `${id}: ${entry.name} — ${entry.description}` : id;
    }),
  };
}
