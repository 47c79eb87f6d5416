import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { languageOf } from '../code/index.js';
import type { Snapshot } from './case.js';
import type { FileChange } from './labels.js';

const MAX_BYTES = 4 * 2 ** 20;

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
const NUMBER = /\b(?:0x[\da-f]+|\d+)[lu]*\b/gi;
const STAGE = /\b(?:alpha|beta|rc|dev|pre|post|final|stable|snapshot|head|nil|none)\d*\b/gi;
const VERSION_WORD = /version|\b(?:release|ver|vsn)\b|<tag>/i;
const VERSION_PART = /(?:\b|_)(?:major|minor|micro|patch|tiny|teeny)(?:_?level)?\b/i;
const RELEASE_DATE = /copyright|\bdate\b|release.?date|timestamp/i;
const COMMENT = /^(?:\/\/|\/?\*+[!\s]|#\s|<!--)/;
/** Raising the least version of a protocol or a peer can be a real fix. */
const REQUIREMENT = anyOf(
  /(?<!open)ssl|tls|proto|\bif\b/,
  /(?:min|max|minimum|maximum|required|supported|allowed)\w*version/,
);

/** Whether two texts of a file differ in version numbers and release dates alone. */
export function differsInVersionOnly(path: string, before: string, after: string): boolean {
  const [old, current] = [linesOf(before), linesOf(after)];
  if (old.length !== current.length) return false;
  const changed = old.flatMap((line, index) => (line === current[index] ? [] : [[line, current[index]]]));
  return (
    changed.length > 0 &&
    changed.every(([from = '', to = '']) => {
      const isVersionLine = [from, to].some((line) => statesVersion(posix.basename(path), line));
      return isVersionLine && withoutVersions(from) === withoutVersions(to);
    })
  );
}

function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trim() || []);
}

/** A number elsewhere may be a limit or an address, and changing it may be the fix. */
function statesVersion(fileName: string, line: string): boolean {
  const isDotted = line.search(DOTTED) >= 0;
  if (MANIFEST.test(fileName) && isDotted) return true;
  if (COMMENT.test(line) && (isDotted || RELEASE_DATE.test(line))) return true;
  if (REQUIREMENT.test(line)) return false;
  if (VERSION_FILE.test(fileName)) return true;
  if (MANIFEST.test(fileName) && RELEASE_DATE.test(line)) return true;
  return VERSION_WORD.test(line) || VERSION_PART.test(line);
}

function withoutVersions(line: string): string {
  return line
    .replace(/<tag>[^<]*/, '<tag>')
    .replace(DOTTED, '')
    .replace(NUMBER, '')
    .replace(STAGE, '')
    .replace(/[\s,'"-]/g, '');
}

/** Whether a change only raises a version, the project's own or a dependency's. */
export function isVersionChange({ path, type }: FileChange, before: Snapshot, after: Snapshot): boolean {
  if (LOCK_FILE.test(posix.basename(path))) return true;
  if (type !== 'modified') return false;
  const [old, current] = [before, after].map(({ dir, files }) => {
    const file = files.find((candidate) => candidate.path === path);
    const isText = file !== undefined && file.mode !== 'symlink' && file.size <= MAX_BYTES;
    return isText ? readFileSync(join(dir, path), 'latin1') : undefined;
  });
  return old !== undefined && current !== undefined && differsInVersionOnly(path, old, current);
}

/** Whether the changes raise a version and, release notes aside, do nothing else. */
export function onlyRaisesVersion(
  changes: readonly FileChange[],
  before: Snapshot,
  after: Snapshot,
): boolean {
  const isNotes = (path: string): boolean =>
    RELEASE_NOTES.test(posix.basename(path)) || (NOTES_FOLDER.test(path) && !languageOf(path));
  const rest = changes.filter(({ path }) => !isNotes(path));
  return rest.length > 0 && rest.every((change) => isVersionChange(change, before, after));
}
