import type { Probe } from './diagnosis.js';
import type { SandboxChoice } from './sandbox.js';

/** In order of preference. */
export const BACKEND_NAMES = ['bubblewrap', 'docker', 'podman'] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];

/** What is known of a back end before it is tried. */
interface BackendKind {
  /** Where a sandbox gets its programs. A back end that runs images also builds them. */
  programsFrom: 'host' | 'image';
  linuxOnly: boolean;
  /** Tries the back end on this machine. Its code is loaded only now, since the command line reads this list. */
  probe(choice: SandboxChoice): Promise<Probe>;
}

export const BACKENDS: Record<BackendName, BackendKind> = {
  bubblewrap: {
    programsFrom: 'host',
    linuxOnly: true,
    probe: async (choice) => (await import('./bubblewrap/probe-bubblewrap.js')).probeBubblewrap(choice),
  },
  docker: container('docker'),
  podman: container('podman'),
};

export function runsImages(name: BackendName): boolean {
  return BACKENDS[name].programsFrom === 'image';
}

function container(engine: 'docker' | 'podman'): BackendKind {
  return {
    programsFrom: 'image',
    linuxOnly: false,
    probe: async (choice) => (await import('./container/probe-container.js')).probeContainer(engine, choice),
  };
}
