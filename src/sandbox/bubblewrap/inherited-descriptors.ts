import { openSync, readdirSync } from 'node:fs';
import { readKernelFile } from '../limits/limits.js';

const O_CLOEXEC = 0o2000000;

let masks: (number | 'ignore')[] | undefined;

/**
 * The tail of `spawn`'s `stdio` from descriptor `first` on. What the harness inherited open, such as
 * a folder or a socket, would pass through Node and bubblewrap to every command. Node cannot close
 * it for a child, but it can put /dev/null in its place.
 */
export function maskInheritedDescriptors(first: number): (number | 'ignore')[] {
  if (!masks) {
    const inherited = readdirSync('/proc/self/fd')
      .map(Number)
      .filter((descriptor) => descriptor > 2 && passesToChildren(descriptor));
    const nothing = inherited.length > 0 ? openSync('/dev/null', 'r') : 'ignore';
    masks = Array.from({ length: Math.max(0, ...inherited) + 1 }, (_each, descriptor) =>
      inherited.includes(descriptor) ? nothing : 'ignore',
    );
  }
  return masks.slice(first);
}

function passesToChildren(descriptor: number): boolean {
  const flags = /^flags:\s(\d+)/m.exec(readKernelFile(`/proc/self/fdinfo/${descriptor}`))?.[1];
  return flags !== undefined && (Number.parseInt(flags, 8) & O_CLOEXEC) === 0;
}
