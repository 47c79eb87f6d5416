/**
 * Where a path leads within a tree, given the target of each of its symlinks. Links are followed
 * as the kernel would, so `a -> .` with `b -> a/..` leads outside.
 */
export function followLink(
  path: string,
  targets: ReadonlyMap<string, string>,
  maxHops: number,
): { type: 'inside'; path: string } | { type: 'outside' } | { type: 'loop' } {
  const ahead = path.split('/');
  const walked: string[] = [];
  let hops = 0;
  for (let segment = ahead.shift(); segment !== undefined; segment = ahead.shift()) {
    if (segment === '' || segment === '.') continue;
    if (segment === '..') {
      if (walked.pop() === undefined) return { type: 'outside' };
      continue;
    }
    const target = targets.get([...walked, segment].join('/'));
    if (target === undefined) walked.push(segment);
    else if (target.startsWith('/')) return { type: 'outside' };
    else if (++hops > maxHops) return { type: 'loop' };
    else ahead.unshift(...target.split('/'));
  }
  return { type: 'inside', path: walked.join('/') };
}
