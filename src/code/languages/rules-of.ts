import { type Language, languageOf } from '../language.js';
import { c } from './c.js';
import { cpp } from './cpp.js';
import { javascript } from './javascript.js';
import type { LanguageRules } from './language-rules.js';
import { python } from './python.js';

const RULES: Partial<Record<Language, LanguageRules>> = {
  c,
  cpp,
  javascript,
  python,
  typescript: javascript,
};

/** In a language with no rules no edit is inert, not even to a comment, which may be a directive. */
export function rulesOf(path: string): LanguageRules | undefined {
  const language = languageOf(path);
  // A header may be C or C++, and what is inert in C++ is inert in both.
  if (path.endsWith('.h')) return cpp;
  return language && RULES[language];
}
