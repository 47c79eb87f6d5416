interface Import {
  name: string;
  path: string;
  /** Where its name stands, or would stand. */
  start: number;
  end: number;
}

const STRINGS = /"(?:\\.|[^"\\\n])*"|`[^`]*`|'(?:\\.|[^'\\\n])*'/;
const COMMENTS = /\/\/.*|\/\*[\s\S]*?\*\//;
const NOT_CODE = new RegExp(`${STRINGS.source}|${COMMENTS.source}`, 'g');
const IMPORT_DECLARATION = /^import\s*(?:\([^)]*\)|.*)/gm;
const IMPORT_SPEC = /(?:(?!import\b)(\b\w+|\.)[ \t]+)?"([^"\n]+)"/g;

/** The name that a package most likely has: that of `example.test/go-yaml.v2` or `example.test/yaml/v2` is `yaml`. */
export function importedName(path: string): string {
  const last =
    path
      .replace(/[/.]v\d+$/, '')
      .split('/')
      .at(-1) ?? '';
  return last.replace(/^go-|[-.]go$/g, '').replace(/\W/g, '');
}

/**
 * Go refuses a file with an import too many or too few, which a mix of two versions often is. This gives it
 * the imports that its code uses, from those of the versions, and moves no line.
 */
export function mendGoImports(text: string, versions: string[]): string {
  // A name that no version uses was guessed wrongly, and that import is left alone.
  const known = versions.flatMap((version) => {
    const used = packagesUsedIn(version);
    return importsOf(version).filter(({ name }) => used.has(name));
  });
  const used = packagesUsedIn(text);
  const present = importsOf(text);
  let mended = text;
  for (const { name, start, end } of present.toReversed()) {
    if (!used.has(name) && known.some((one) => one.name === name))
      mended = `${mended.slice(0, start)}_ ${mended.slice(end)}`;
  }
  const lacking = known.filter(({ name }) => used.has(name) && !present.some((one) => one.name === name));
  const added = new Map(lacking.map(({ name, path }) => [name, `; import ${name} "${path}"`]));
  const clause = /^package\s+\w+/m.exec(blanked(mended, NOT_CODE));
  const at = clause ? clause.index + clause[0].length : 0;
  return mended.slice(0, at) + [...added.values()].join('') + mended.slice(at);
}

function blanked(text: string, parts: RegExp, keep: (part: string) => boolean = () => false): string {
  return text.replace(parts, (part) => (keep(part) ? part : part.replace(/./g, ' ')));
}

function packagesUsedIn(text: string): Set<string> {
  return new Set(blanked(text, NOT_CODE).match(/(?<![\w]|(?<!\.\.)\.)\w+(?=\.[A-Z])/g));
}

function importsOf(text: string): Import[] {
  const code = blanked(text, NOT_CODE, (part) => part.startsWith('"'));
  return [...code.matchAll(IMPORT_DECLARATION)].flatMap((declaration) =>
    [...declaration[0].matchAll(IMPORT_SPEC)].map(({ 0: spec, 1: alias, 2: path = '', index }) => {
      const start = declaration.index + index;
      return { name: alias ?? importedName(path), path, start, end: start + spec.indexOf('"') };
    }),
  );
}
