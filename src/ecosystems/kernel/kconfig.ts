/** One `config` entry. An option may have several. Each condition is a Kconfig expression. */
export interface Entry {
  /** Its own `depends on`, and those of the menus and `if` blocks around it. */
  dependsOn: string[];
  /** When a user can set it. Left out for an entry with no prompt. */
  promptIf?: string;
  /** Under each of these it is on by default. */
  defaults: string[];
}

export interface Kconfig {
  entries: Map<string, Entry[]>;
  /** For each option, the conditions under which another selects it. */
  selectedIf: Map<string, string[]>;
}

const QUOTED = /"(?:\\.|[^"\\])*"/g;
const MACRO = /\$\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)/g;
const TYPES = ['bool', 'boolean', 'tristate', 'prompt'];

/** The options that an x86 kernel can have, from the Kconfig files that the root one includes. */
export function readKconfig(read: (path: string) => string): Kconfig {
  const kconfig: Kconfig = { entries: new Map(), selectedIf: new Map() };
  const blocks: Entry[] = [];
  const seen = new Set<string>();
  const visit = (path: string): void => {
    if (seen.has(path)) return;
    seen.add(path);
    let name = '';
    let entry = newEntry();
    for (const [keyword, rest] of statementsOf(read(path))) {
      // A macro asks the compiler what it can do.
      const [value = '', condition = 'y'] = rest
        .replace(MACRO, 'y')
        .replace(QUOTED, 'text')
        .split(/\s*\bif\b\s*/);
      if (keyword === 'source') {
        visit(rest.replaceAll('"', '').replace(/\$\(?SRCARCH\)?/, 'x86'));
      } else if (keyword === 'config' || keyword === 'menuconfig') {
        name = value;
        entry = newEntry(blocks.flatMap(({ dependsOn }) => dependsOn));
        append(kconfig.entries, name, entry);
      } else if (['if', 'menu', 'choice', 'comment'].includes(keyword)) {
        entry = newEntry(keyword === 'if' ? [value] : []);
        if (keyword !== 'comment') blocks.push(entry);
      } else if (['endif', 'endmenu', 'endchoice'].includes(keyword)) {
        blocks.pop();
      } else if (keyword === 'depends') {
        entry.dependsOn.push(value.replace(/^on\s*/, ''));
      } else if (TYPES.includes(keyword) && value !== '') {
        entry.promptIf = condition;
      } else if (['default', 'def_bool', 'def_tristate'].includes(keyword)) {
        entry.defaults.push(allOf([value, condition]));
      } else if (keyword === 'select') {
        append(kconfig.selectedIf, value, allOf([name, condition]));
      }
    }
  };
  visit('Kconfig');
  return kconfig;
}

export function allOf(conditions: string[]): string {
  return conditions.map((condition) => `(${condition})`).join(' && ') || 'y';
}

export function anyOf(conditions: string[]): string {
  return conditions.map((condition) => `(${condition})`).join(' || ') || 'n';
}

function newEntry(dependsOn: string[] = []): Entry {
  return { dependsOn, defaults: [] };
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  lists.set(key, [...(lists.get(key) ?? []), item]);
}

/** Each statement's first word and the rest, without comments and help texts. */
function* statementsOf(text: string): Generator<[string, string]> {
  // A help text ends at the first line that is indented less than its own first line.
  let help: number | 'begins' | undefined;
  for (const line of text.replace(/\\\n/g, ' ').split('\n')) {
    if (line.trim() === '') continue;
    const indent = indentOf(line);
    if (help === 'begins') help = indent || undefined;
    if (help !== undefined && indent >= help) continue;
    const [, keyword = '', rest = ''] = /^\s*([\w-]*)\s*((?:"(?:\\.|[^"\\])*"|[^#])*)/.exec(line) ?? [];
    help = /^-*help-*$/.test(keyword) ? 'begins' : undefined;
    yield [keyword, rest.trim()];
  }
}

function indentOf(line: string): number {
  const blanks = [...(/^\s*/.exec(line)?.[0] ?? '')];
  return blanks.reduce((column, blank) => (blank === '\t' ? column - (column % 8) + 8 : column + 1), 0);
}
