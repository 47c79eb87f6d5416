import { type Language, languageOf, withSyntaxTree } from '../../code/index.js';
import { goTwins } from './go.js';
import { javaTwins } from './java.js';
import { javascriptTwins } from './javascript.js';
import { pythonTwins } from './python.js';
import type { TextEdit, TwinLanguage, TwinMode } from './twin-language.js';

const LANGUAGES: Partial<Record<Language, TwinLanguage>> = {
  go: goTwins,
  java: javaTwins,
  javascript: javascriptTwins,
  python: pythonTwins,
  typescript: javascriptTwins,
};

/** Text by path. */
export type TestFiles = Record<string, string>;

/** For each mode, the files that stand in for the hidden tests. Plain JSON. */
export interface Twins extends Record<TwinMode, TestFiles> {
  /** Of the tests that have a twin, as far as the source spells them out. */
  names: string[];
}

/** The twins of those files in which tests are found. */
export async function makeTwins(files: TestFiles): Promise<Twins> {
  const twins: Twins = { live: {}, failing: {}, passing: {}, names: [] };
  for (const [path, text] of Object.entries(files)) {
    const language = languageOf(path);
    const editsFor = language && !path.endsWith('.pyx') && LANGUAGES[language];
    if (!editsFor) continue;
    const source = text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
    await withSyntaxTree(path, source, (root) => {
      for (const mode of ['live', 'failing', 'passing'] as const) {
        const edits = editsFor(root, source, mode);
        if (edits.length > 0) twins[mode][path] = applyEdits(source, edits);
        if (mode === 'live') twins.names.push(...edits.flatMap(({ test }) => test || []));
      }
    });
  }
  return twins;
}

function applyEdits(source: string, edits: readonly TextEdit[]): string {
  return [...edits]
    .sort((a, b) => a.start - b.start)
    .reduceRight((text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end), source);
}
