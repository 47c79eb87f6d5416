import { posix } from 'node:path';

const LINE_SUFFIX = /(:\d+([-:]\d+)?|#L\d+(-L?\d+)?)$/;

/**
 * The file that a model meant by a path from memory, or else the path as given. With no tree to look at, it
 * cannot know where the root lies, and a miss for that alone would make a case that it knows an unseen one.
 */
export function recalledPath(given: string, project: string, files: ReadonlySet<string>): string {
  if (files.has(given)) return given;
  const plain = posix.normalize(given.replaceAll('\\', '/').replace(LINE_SUFFIX, ''));
  const parts = plain.split('/').filter(Boolean);
  const name = project.toLowerCase().split(/[/:]/).at(-1);
  // The folder that is named after the project is a checkout, or the package in a repository of several.
  const roots = parts.flatMap((part, index) => (part.toLowerCase() === name ? index + 1 : []));
  return [0, ...roots].map((root) => parts.slice(root).join('/')).find((path) => files.has(path)) ?? given;
}
