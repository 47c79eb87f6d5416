import { SetupError } from '../errors/index.js';
import { memoizer, removeAbandonedTempDirs } from '../host/index.js';
import { BACKEND_NAMES, BACKENDS, runsImages } from './backends.js';
import type { BackendDiagnosis } from './diagnosis.js';
import type { SandboxBackend, SandboxChoice } from './sandbox.js';

const once = memoizer<SandboxBackend>();

/** The chosen back end, or the first that works. The first call also removes what killed runs left behind. */
export function selectBackend(choice: SandboxChoice = {}): Promise<SandboxBackend> {
  return once(JSON.stringify([choice, process.env.PATH]), () => firstThatWorks(choice));
}

/** For `doctor`: every back end in order of preference, with how it works here or how to get it. */
export function sandboxDiagnostics(): Promise<BackendDiagnosis[]> {
  return Promise.all(BACKEND_NAMES.map(async (name) => (await BACKENDS[name].probe({})).diagnosis));
}

async function firstThatWorks(choice: SandboxChoice): Promise<SandboxBackend> {
  const candidates = BACKEND_NAMES.filter((name) =>
    choice.backend ? name === choice.backend : !(choice.image || choice.needsImages) || runsImages(name),
  );
  const problems: string[] = [];
  for (const name of candidates) {
    const { backend, diagnosis } = await BACKENDS[name].probe(choice);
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
