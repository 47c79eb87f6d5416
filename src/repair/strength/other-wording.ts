/** Placeholders and backslash escapes stay as they are; the second group is a word. */
const PLACEHOLDER_OR_WORD =
  /(\{[^{}]*\}|%\([^()]*\)\w|%[-+#\d.]*[a-zA-Z]|\\(?:x\w{2}|u\w{4}|.))|([a-zA-Z]{2,})/g;
/** A pattern's words are what it matches, and no choice of the maintainer's. */
const PATTERN = /\\[dswb]|\(\?|\.[*+]|\[\^|\w\|\w/;

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const ESCAPE = /&(?:amp|lt|gt|quot|apos|#\d{1,6}|#x[\da-f]{1,5});|%(?:[2-7][a-f])(?![a-z])/gi;

function wordsOf(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER_OR_WORD)].flatMap(([, , word]) => word?.toLowerCase() ?? []);
}

/** A message with other words in it. Text with no space is taken for data, and comes back unchanged. */
export function reword(message: string): string {
  if (!message.trim().includes(' ') || PATTERN.test(message)) return message;
  return message.replace(
    PLACEHOLDER_OR_WORD,
    (_, kept?: string, word = '') => kept ?? 'q'.repeat(word.length),
  );
}

/** Whether a test could be looking for a part of the message. */
export function sharesWords(message: string, tests: string): boolean {
  const known = new Set(tests.toLowerCase().match(/[a-z]{3,}/g));
  return wordsOf(message).some((word) => known.has(word));
}

/** The HTML entities and percent escapes in a text that can also be spelled another way. */
export function escapesIn(text: string): string[] {
  return [...new Set(text.match(ESCAPE))].filter((found) => respell(found) !== found);
}

/** Another spelling of the same character. */
export function respell(spelling: string): string {
  if (spelling.startsWith('%'))
    return spelling === spelling.toUpperCase() ? spelling.toLowerCase() : spelling.toUpperCase();
  const name = spelling.slice(1, -1);
  if (/^#x/i.test(name)) return `&#${Number.parseInt(name.slice(2), 16)};`;
  const code = name.startsWith('#') ? Number(name.slice(1)) : ENTITIES[name]?.codePointAt(0);
  return code === undefined ? spelling : `&#x${code.toString(16)};`;
}
