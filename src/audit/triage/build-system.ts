import { posix } from 'node:path';
import { languageOf } from '../../code/index.js';

const NATIVE: Record<string, RegExp> = {
  kbuild: /^Kbuild$/,
  cmake: /^CMakeLists\.txt$/,
  autotools: /^configure(\.(ac|in))?$/,
  meson: /^meson\.build$/,
  make: /^(GNUm|M|m)akefile$/,
};
const NODE = { npm: /^package\.json$/ };

/** For each language, its build systems by the file that marks each, the preferred one first. */
const MARKERS: Record<string, Record<string, RegExp>> = {
  c: NATIVE,
  cpp: NATIVE,
  go: { go: /^go\.mod$/ },
  java: { maven: /^pom\.xml$/, gradle: /^build\.gradle(\.kts)?$/, ant: /^build\.xml$/ },
  rust: { cargo: /^Cargo\.toml$/ },
  python: { pip: /^(pyproject\.toml|setup\.(py|cfg)|requirements\.txt)$/ },
  javascript: NODE,
  typescript: NODE,
};

/** The build system of the outermost folder around `file` that has one, or else of any folder. */
export function buildSystemOf(file: string, paths: readonly string[]): string | null {
  const markers = Object.entries(MARKERS[languageOf(file) ?? ''] ?? {});
  const found = paths.flatMap((path) => {
    const rank = markers.findIndex(([, marker]) => marker.test(posix.basename(path)));
    if (rank < 0) return [];
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    return { rank, apart: Number(!file.startsWith(folder)), depth: folder.split('/').length };
  });
  const [best] = found.sort((a, b) => a.apart - b.apart || a.depth - b.depth || a.rank - b.rank);
  return best ? (markers[best.rank]?.[0] ?? null) : null;
}
