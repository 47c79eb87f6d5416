import { z } from 'zod';
import { parseJson } from '../../host/index.js';

/** Docker or Podman on this machine. */
export interface Engine {
  name: 'docker' | 'podman';
  program: string;
  version: string;
  /** Root in a container is the user on the host. */
  rootless: boolean;
  /** Whether it can limit memory and processes, and processor time. */
  cgroups: boolean;
  cpuQuota: boolean;
  cpus: number;
}

const podmanInfo = z.object({
  host: z.object({
    cpus: z.number(),
    cgroupControllers: z.array(z.string()).nullish(),
    security: z.object({ rootless: z.boolean() }),
  }),
  version: z.object({ Version: z.string() }),
});

const dockerInfo = z.object({
  ServerVersion: z.string().min(1, 'the Docker engine did not answer'),
  NCPU: z.number(),
  MemoryLimit: z.boolean(),
  PidsLimit: z.boolean(),
  CpuCfsQuota: z.boolean(),
  SecurityOptions: z.array(z.string()).nullish(),
});

/** Reads the output of `info --format '{{json .}}'`. Some systems install Podman under Docker's name. */
export function parseEngineInfo(program: string, json: string): Engine {
  if (json.includes('"buildahVersion"')) {
    const { host, version } = parseJson(podmanInfo, json, `${program} info`);
    const controllers = host.cgroupControllers ?? [];
    return {
      name: 'podman',
      program,
      version: version.Version,
      rootless: host.security.rootless,
      cgroups: controllers.includes('memory') && controllers.includes('pids'),
      cpuQuota: controllers.includes('cpu'),
      cpus: host.cpus,
    };
  }
  const info = parseJson(dockerInfo, json, `${program} info`);
  return {
    name: 'docker',
    program,
    version: info.ServerVersion,
    rootless: info.SecurityOptions?.includes('name=rootless') ?? false,
    cgroups: info.MemoryLimit && info.PidsLimit,
    cpuQuota: info.CpuCfsQuota,
    cpus: info.NCPU,
  };
}
