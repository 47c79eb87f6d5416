import { SetupError } from '../errors/index.js';
import { removeAbandonedTempDirs } from '../host/index.js';
import { probeBubblewrap } from './bubblewrap/probe-bubblewrap.js';
import { probeContainer } from './container/probe-container.js';
import type { BackendDiagnosis, Probe } from './diagnosis.js';
import type { SandboxBackend, SandboxChoice } from './sandbox.js';

const BY_PREFERENCE = ['bubblewrap', 'docker', 'podman'] as const;

const selected = new Map<string, Promise<SandboxBackend>>();

/** The chosen back end, or the first that works. The first call also removes what killed runs left behind. */
export function selectBackend(choice: SandboxChoice = {}): Promise<SandboxBackend> {
  const key = JSON.stringify([choice, process.env.PATH]);
  const backend = selected.get(key) ?? firstThatWorks(choice);
  selected.set(key, backend);
  backend.catch(() => selected.delete(key));
  return backend;
}

/** For `doctor`: every back end in order of preference, with how it works here or how to get it. */
export function sandboxDiagnostics(): Promise<BackendDiagnosis[]> {
  return Promise.all(BY_PREFERENCE.map(async (name) => (await probe(name, {})).diagnosis));
}

async function firstThatWorks(choice: SandboxChoice): Promise<SandboxBackend> {
  // Naming an image asks for a container.
  const candidates = BY_PREFERENCE.filter((name) =>
    choice.backend ? name === choice.backend : !(choice.image && name === 'bubblewrap'),
  );
  const problems: string[] = [];
  for (const name of candidates) {
    const { backend, diagnosis } = await probe(name, choice);
    if (backend) {
      await removeAbandonedTempDirs();
      return backend;
    }
    if (!diagnosis.works)
      problems.push(`${name}: ${diagnosis.problem.replace(/\.$/, '')}. ${diagnosis.remedy}`);
  }
  throw new SetupError(
    `Code under test runs only in a sandbox, and none works here.\n${problems.join('\n')}`,
  );
}

function probe(name: SandboxBackend['name'], choice: SandboxChoice): Promise<Probe> {
  return name === 'bubblewrap' ? probeBubblewrap(choice) : probeContainer(name, choice);
}
