/** Our name of each ecosystem, and OSV's. */
export const OSV_ECOSYSTEMS = {
  pypi: 'PyPI',
  npm: 'npm',
  go: 'Go',
  maven: 'Maven',
  cargo: 'crates.io',
} as const;

export type FeedEcosystem = keyof typeof OSV_ECOSYSTEMS;

export const FEED_ECOSYSTEMS = Object.keys(OSV_ECOSYSTEMS) as FeedEcosystem[];

/** Takes either name, in any letter case. */
export function feedEcosystem(name: string): FeedEcosystem | undefined {
  return FEED_ECOSYSTEMS.find((ours) =>
    [ours, OSV_ECOSYSTEMS[ours].toLowerCase()].includes(name.toLowerCase()),
  );
}
