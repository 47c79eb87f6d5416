import { posix } from 'node:path';
import { languageOf } from '../code/index.js';
import type { FileChange } from './fix/changed-files.js';
import type { ListedFix } from './fix/fix.js';
import type { ListedTree } from './fix/tree.js';

const MAX_BYTES = 4 * 2 ** 20;
const MAX_LINE = 1000;

const anyOf = (...parts: RegExp[]): RegExp => new RegExp(parts.map(({ source }) => source).join('|'), 'i');

/** Files by their name alone. */
const RELEASE_NOTES = anyOf(
  /\.(md|markdown|rst|adoc|rdoc)$/,
  /^(change(s|log)|history|news|release[-_]?notes|readme|authors|contributors|pkg-info)(\.(txt|xml|html))?$/,
);
const NOTES_FOLDER = /(^|\/)(\.changeset|changelog\.d|changelogs?|newsfragments|release-?notes)\/[^/]*$/i;
const LOCK_FILE = anyOf(/[.-]lock(file|\.json|\.yaml)?$/, /^(go\.sum|npm-shrinkwrap\.json)$/);
const MANIFEST = anyOf(
  /^(package|bower|composer|lerna|deno|jsr|manifest|\.release-please-manifest)\.json$/,
  /^(pyproject|cargo)\.toml$|\.versions\.toml$|^setup\.(py|cfg)$|^(requirements|constraints).*\.(txt|in)$/,
  /^(pom|ivy)\.xml$|\.gradle(\.kts)?$|^gradle\.properties$|\.(sbt|gemspec|podspec|nuspec|[cfv][sb]proj)$/,
  /^(go\.mod|gemfile|pipfile|mix\.exs|pubspec\.yaml|chart\.yaml|configure\.(ac|in)|meson\.build)$/,
);
const VERSION_FILE = /^[._]*(version|about|release|assemblyinfo)_*(\.\w+)*$/i;

/** Parts of a line. */
const DOTTED = /v?\d+(?:\.\d+)+(?:[-+.]?[a-z\d]+)*/gi;
/** Unlike 1.5 or 127.0.0.1, these are versions wherever they stand. */
const UNMISTAKABLE = /(?<![\d.])(?:\d+\.\d+\.\d+|\bv\d+(?:\.\d+)+)(?!\.?\d)(?:-[a-z]+\.?\d*)?/gi;
const TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z?/g;
/** Maven's release plug-in points these at the release's tag. */
const SCM_ELEMENT = /(<tag>|onnection>scm:|<url>(?=[^<]*\/(?:trunk|tags|tree)\b))[^<]*/;
const NUMBER = /\b(?:0x[\da-f]+|\d+)[lu]*\b/gi;
const STAGE = /\b(?:alpha|beta|rc|dev|pre|post|final|stable|snapshot|nil|none)\d*\b/gi;
const VERSION_WORD = /version|vernum|release|\b(?:ver|vsn|pre)\b|__build__/i;
const VERSION_PART = /(?:\b|_)(?:major|minor|micro|patch|tiny|teeny)(?:_?level)?\b/i;
const RELEASE_DATE = /copyright|\bdate\b|timestamp/i;
const COMMENT = /^\s*(?:\/\/|\/\*|\*\s[^=;]*$|#\s|<!--)/;
/** A name that is given plain values, with no call, index or pattern on the line. */
const PLAIN_VALUES = /^[^()[\]{}/]*(?:[=:]\s*[([{][^()[\]{}]*[)\]}][;,]?)?$/;
/** Raising the least version of a protocol or a peer can be a real fix. */
const REQUIREMENT = anyOf(
  /(?<![a-z])(?:ssl|tls|proto)|\b(?:if|while|return)\b/,
  /(?<![a-z])(?:min|max|minimum|maximum|required|supported|allowed)_?(?:version|len|size)/,
);

/** Whether two texts of a file differ in version numbers and release dates alone. */
export function differsInVersionOnly(path: string, before: string, after: string): boolean {
  const name = posix.basename(path);
  const [old, current] = [linesOf(before), linesOf(after)];
  if (old.length !== current.length) return false;
  const changed = old.flatMap((line, index) => (line === current[index] ? [] : [[line, current[index]]]));
  return (
    changed.length > 0 &&
    changed.every(([from = '', to = '']) => {
      if (REQUIREMENT.test(to) && !MANIFEST.test(name) && !COMMENT.test(to)) return false;
      if (from.replace(UNMISTAKABLE, '') === to.replace(UNMISTAKABLE, '')) return true;
      const isVersionLine = [from, to].some((line) => statesVersion(name, line));
      return isVersionLine && withoutVersions(from) === withoutVersions(to);
    })
  );
}

function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trimEnd() || []);
}

/** A number elsewhere may be a limit or an address, and changing it may be the fix. */
function statesVersion(fileName: string, line: string): boolean {
  if (line.length > MAX_LINE) return false;
  const isDotted = line.search(DOTTED) >= 0;
  const isMetadata = MANIFEST.test(fileName) || COMMENT.test(line);
  if (isMetadata && (isDotted || RELEASE_DATE.test(line))) return true;
  if (fileName === 'pom.xml' && SCM_ELEMENT.test(line)) return true;
  if (VERSION_FILE.test(fileName) && (isDotted || RELEASE_DATE.test(line) || /^\d+$/.test(line))) return true;
  const isNamed = VERSION_WORD.test(line) || VERSION_PART.test(line);
  return isNamed && (isDotted || isMetadata || PLAIN_VALUES.test(line.replace(/\s(\/\/|\/\*|#\s).*/, '')));
}

function withoutVersions(line: string): string {
  return line
    .replace(SCM_ELEMENT, '$1')
    .replace(TIME, '')
    .replace(/(?:[~^]|[=>~]=)(?=\s*\d+\.)/g, '')
    .replace(DOTTED, '')
    .replace(NUMBER, '')
    .replace(STAGE, '')
    .replace(/(["'])[-.]?\1/g, '')
    .replace(/[\s,]+(?=[)\]]|$)/g, '');
}

/** Whether a change only raises a version, the project's own or a dependency's. */
export async function isVersionChange(
  { path, type }: FileChange,
  { before, after }: ListedFix,
): Promise<boolean> {
  if (LOCK_FILE.test(posix.basename(path))) return true;
  if (type !== 'modified') return false;
  const [old, current] = await Promise.all([before, after].map((tree) => shortText(tree, path)));
  return old !== undefined && current !== undefined && differsInVersionOnly(path, old, current);
}

async function shortText({ files, keptContent }: ListedTree, path: string): Promise<string | undefined> {
  const file = files.find((candidate) => candidate.path === path);
  const isText = file !== undefined && file.mode !== 'symlink' && file.size <= MAX_BYTES;
  return isText ? (await keptContent(file)).toString('latin1') : undefined;
}

/** Whether the changes, release notes aside, only raise a version. Where tags hold the version, notes are all. */
export async function onlyRaisesVersion(fix: ListedFix): Promise<boolean> {
  const isNotes = (path: string): boolean =>
    RELEASE_NOTES.test(posix.basename(path)) || (NOTES_FOLDER.test(path) && !languageOf(path));
  for (const change of fix.changes)
    if (!isNotes(change.path) && !(await isVersionChange(change, fix))) return false;
  return fix.changes.length > 0;
}
