import { encodingOf } from '../../cases/index.js';
import { disableLineDirectives, isLinked, moduleOf, withTestsOf } from '../../code/index.js';
import { InputError } from '../../errors/index.js';
import {
  type Binding,
  type BoundFunction,
  DECLARATIONS,
  fileOn,
  isChanged,
  type Side,
} from '../model/binding.js';
import { FUNCTION_MARKER } from '../model/plan.js';
import type { SourceFile } from './read-fix.js';

export interface TreeFile {
  content: Buffer;
  executable: boolean;
}

export function textFile(text: string, executable: boolean = false): TreeFile {
  return { content: Buffer.from(text), executable };
}

/** Where a version of a function stands in a composed tree. */
export interface Placement {
  id: string;
  name: string;
  version: Side;
  file: string;
  /** Differs from `file` on the extracted route, and where the fix moved the function. */
  upstreamFile: string;
  startLine: number;
  endLine: number;
  /** Added to a line here, it gives the line of the upstream revision. */
  shift: number;
}

/** A tree, as its differences from the parent commit. Null deletes a path. */
export interface ComposedTree {
  files: Map<string, TreeFile | null>;
  placements: Placement[];
}

export interface Composition {
  binding: Binding;
  sources: SourceFile[];
  driver: Map<string, TreeFile>;
  /** Whether the fix's build files and new source files serve on the vulnerable side too. */
  carryBuild: boolean;
}

export function unitsOf({ functions }: Binding): string[] {
  return [DECLARATIONS, ...functions.filter((bound) => bound.fixed && isChanged(bound)).map(({ id }) => id)];
}

/** The parent's tree with the fixed revision's tests, the driver, and just these units of the fix. */
export function composeTree(
  { binding, sources, driver, carryBuild }: Composition,
  applied: Set<string>,
): ComposedTree {
  const base: Side = applied.has(DECLARATIONS) ? 'fixed' : 'vulnerable';
  const sourceOf = (side: Side, path: string): SourceFile | undefined =>
    sources.find((source) => source.side === side && source.path === path);
  const versionOf = (bound: BoundFunction): Side =>
    bound.fixed && (isChanged(bound) ? applied.has(bound.id) : base === 'fixed') ? 'fixed' : 'vulnerable';
  const tree: ComposedTree = { files: new Map(), placements: [] };

  const layout = new Map<string, SourceFile | undefined>();
  const homes = binding.functions.map((bound) => fileOn(bound, base));
  for (const path of homes) layout.set(path, sourceOf(base, path));
  for (const { path, role, status } of binding.files) {
    const carried = role === 'test' || (carryBuild && (role === 'build' || status === 'added'));
    if (isBehindChangedOutput(binding, path)) continue;
    if (carried || base === 'fixed') layout.set(path, sourceOf('fixed', path));
  }
  // The fix's tests and build files know a renamed file by its new path, so its old text has to be there.
  for (const { path, renamed_from } of base === 'vulnerable' && carryBuild ? binding.files : []) {
    if (!renamed_from) continue;
    layout.set(path, sourceOf('vulnerable', renamed_from));
    // The parent's code still imports the old path. A C file is linked instead, and may be there only once.
    const isCompiled = isLinked(renamed_from) && /\.c[^.]*$/i.test(renamed_from);
    if (isCompiled) layout.set(renamed_from, undefined);
  }

  for (const [path, source] of layout) {
    const isCode = !binding.files.some((file) => file.path === path && file.role !== 'code');
    const holdsFunctions =
      source && binding.functions.some((bound) => fileOn(bound, source.side) === source.path);
    if (!source || !isCode || !holdsFunctions) {
      tree.files.set(path, source ?? null);
      continue;
    }
    const { side, executable } = source;
    const encoding = encodingOf(
      sourceOf('vulnerable', source.path)?.content,
      sourceOf('fixed', source.path)?.content,
    );
    const passage = {
      text: source.content.toString(encoding),
      side,
      file: source.path,
      firstLine: 1,
      path,
      at: 1,
    };
    const text = splice(passage, binding.functions, versionOf, tree.placements);
    // With `#line`, a report would name the grammar, and not the line of the function that is audited.
    const generated = binding.functions.some(
      (bound) => bound.generated_from && fileOn(bound, side) === source.path,
    );
    const content = Buffer.from(generated ? disableLineDirectives(text) : text, encoding);
    tree.files.set(path, { content, executable });
  }
  if (base === 'vulnerable') carryInlineTests(tree, sources);
  for (const [path, file] of driver)
    tree.files.set(path, insertFunctions(path, file, binding, versionOf, tree));
  return tree;
}

/** Gives the parent's source files the tests that the fix put into them. */
function carryInlineTests({ files }: ComposedTree, sources: SourceFile[]): void {
  for (const { path, content } of sources.filter(({ side }) => side === 'fixed')) {
    const parent = sources.find((source) => source.side === 'vulnerable' && source.path === path);
    const file = files.has(path) ? files.get(path) : parent;
    if (!file || !moduleOf(path)?.inlineTests) continue;
    // Latin-1 keeps every byte as it is.
    const text = withTestsOf(path, file.content.toString('latin1'), content.toString('latin1'));
    files.set(path, { content: Buffer.from(text, 'latin1'), executable: file.executable });
  }
}

/** A grammar whose output the fix changes too. With a newer grammar, make would write over a hybrid. */
function isBehindChangedOutput({ functions, files }: Binding, path: string): boolean {
  const isModified = (wanted: string): boolean =>
    files.some((file) => file.path === wanted && file.status === 'modified');
  return functions.some(
    ({ generated_from, file }) => generated_from === path && isModified(path) && isModified(file),
  );
}

interface Passage {
  text: string;
  side: Side;
  /** The upstream file that it is from, and the composed one that it goes to. */
  file: string;
  path: string;
  /** Its first line in the upstream file, and in the composed one. */
  firstLine: number;
  at: number;
}

/** Puts the chosen version of each function into a passage, and likewise within each for those nested in it. */
function splice(
  passage: Passage,
  functions: BoundFunction[],
  versionOf: (bound: BoundFunction) => Side,
  placements: Placement[],
): string {
  const { text, side, file, firstLine, path } = passage;
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const located = functions
    .filter((bound) => fileOn(bound, side) === file)
    .flatMap((bound) => {
      const extent = bound[side];
      const lineStart = extent ? lineStarts[extent.start_line - firstLine] : undefined;
      const start = extent && lineStart !== undefined ? text.indexOf(extent.text, lineStart) : -1;
      return extent && start >= 0 ? { bound, start, end: start + extent.text.length } : [];
    })
    .sort((a, b) => a.start - b.start || b.end - a.end);
  let spliced = '';
  let from = 0;
  for (const { bound, start, end } of located) {
    if (start < from) continue;
    spliced += text.slice(from, start);
    const version = versionOf(bound);
    const extent = bound[version] ?? bound.vulnerable;
    const at = passage.at + lineCount(spliced) - 1;
    const others = functions.filter((other) => other !== bound);
    const inner = {
      text: extent.text,
      side: version,
      file: fileOn(bound, version),
      firstLine: extent.start_line,
    };
    const body = splice({ ...inner, path, at }, others, versionOf, placements);
    placements.push(placementOf(bound, version, path, at, body));
    spliced += body;
    from = end;
  }
  return spliced + text.slice(from);
}

/** The extracted route: the harness, not the controller, puts upstream's body into the driver. */
function insertFunctions(
  path: string,
  file: TreeFile,
  binding: Binding,
  versionOf: (bound: BoundFunction) => Side,
  tree: ComposedTree,
): TreeFile {
  if (!file.content.includes('{{function:')) return file;
  let added = 0;
  const template = file.content.toString();
  const text = template.replace(FUNCTION_MARKER, (_marker, name: string, offset: number) => {
    const bound = functionNamed(binding, name);
    const version = versionOf(bound);
    const extent = bound[version] ?? bound.vulnerable;
    const startLine = lineCount(template.slice(0, offset)) + added;
    added += lineCount(extent.text) - 1;
    tree.placements = tree.placements.filter(({ id }) => id !== bound.id);
    tree.placements.push(placementOf(bound, version, path, startLine, extent.text));
    return extent.text;
  });
  return { ...file, content: Buffer.from(text) };
}

export function functionNamed({ functions }: Binding, name: string): BoundFunction {
  const matches = functions.filter(
    (bound) => bound.id === name || bound.name === name || bound.id.endsWith(`:${name}`),
  );
  if (matches.length === 1) return matches[0] as BoundFunction;
  const choices = (matches.length > 0 ? matches : functions).map(({ id }) => id).join(', ');
  throw new InputError(
    `"${name}" names ${matches.length > 0 ? 'several functions' : 'no function'} of this audit. Choose from: ${choices}`,
  );
}

function placementOf(
  bound: BoundFunction,
  version: Side,
  file: string,
  startLine: number,
  text: string,
): Placement {
  const { id, name } = bound;
  const shift = (bound[version] ?? bound.vulnerable).start_line - startLine;
  const endLine = startLine + lineCount(text) - 1;
  return { id, name, version, file, upstreamFile: fileOn(bound, version), startLine, endLine, shift };
}

function lineCount(text: string): number {
  return text.split('\n').length;
}
