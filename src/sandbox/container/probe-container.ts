import { errorMessage } from '../../errors/index.js';
import { findProgram, memoizer, programOutput } from '../../host/index.js';
import { installAdvice, type Probe, type ProbeChoice, unusable } from '../diagnosis.js';
import { readKernelFile } from '../limits/limits.js';
import { type Engine, parseEngineInfo } from './engine.js';
import { buildImage, provideImage } from './images.js';
import { openContainer, removeAbandonedContainers } from './open-container.js';

const ANSWER_DEADLINE_MS = 60_000;

const START_ADVICE = {
  docker: 'Start Docker Desktop, or run `sudo systemctl start docker` and join the docker group.',
  podman: 'On macOS run `podman machine start`; on Linux, `podman info` says what it lacks.',
};

export async function probeContainer(name: Engine['name'], choice: ProbeChoice): Promise<Probe> {
  const program = findProgram(name);
  if (!program) {
    const advice = installAdvice(name, process.platform, readKernelFile('/etc/os-release'));
    return unusable(name, `${name} is not on PATH`, advice);
  }
  let engine: Engine;
  try {
    const signal = AbortSignal.timeout(ANSWER_DEADLINE_MS);
    const info = await programOutput(program, ['info', '--format={{json .}}'], { signal });
    engine = parseEngineInfo(program, info);
  } catch (error) {
    return unusable(name, errorMessage(error), START_ADVICE[name]);
  }
  // A watchdog cannot see into the virtual machine in which other systems run containers.
  if (choice.limitedBy === 'watchdog' && process.platform === 'linux') engine.cgroups = false;
  await removeAbandonedContainers(engine);

  const once = memoizer<string>();
  const { registryTokens = false } = choice;
  const limitedBy = engine.cgroups ? 'cgroup' : 'watchdog';
  return {
    backend: {
      name,
      limitedBy,
      async open(spec) {
        const named = spec.image ?? choice.image;
        const image = await once(named ?? '', () => provideImage(engine, named));
        return openContainer(engine, { image, registryTokens }, spec);
      },
      buildImage: (request) => buildImage(engine, request, registryTokens),
    },
    diagnosis: {
      name,
      works: true,
      version: engine.version,
      overlay: 'copy',
      limited_by: limitedBy,
      summary: `${engine.name} ${engine.version}, with copies in place of overlay mounts; memory and processes are limited by a ${limitedBy}`,
    },
  };
}
