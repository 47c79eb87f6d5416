import { existsSync } from 'node:fs';
import { errorMessage, SetupError } from '../../errors/index.js';
import { findProgram } from '../../host/index.js';
import type { SandboxedSpec } from '../agent-spec.js';
import { installationOf } from './install-program.js';
import { PROGRAMS } from './programs.js';

export function requireLinux({ text }: SandboxedSpec): void {
  if (process.platform === 'linux') return;
  throw new SetupError(
    `${text} needs Linux: a container in a virtual machine cannot reach the gateway's socket. Run it on a Linux machine or worker.`,
  );
}

/** What `doctor` says of an agent's program. It downloads nothing. */
export function diagnoseSandboxedAgent(spec: SandboxedSpec): { ok: boolean; detail: string } {
  try {
    requireLinux(spec);
    if (!spec.program) return { ok: true, detail: 'runs through sh in the sandbox, which must have perl' };
    const { dir, package: name } = installationOf(spec.program);
    const title = `${spec.program} ${PROGRAMS[spec.program].version}`;
    if (existsSync(dir)) return { ok: true, detail: `${title} is installed in ${dir}` };
    return findProgram('npm')
      ? { ok: true, detail: `${title} is not installed yet; the first run downloads ${name}` }
      : { ok: false, detail: `${title} is not installed, and that needs npm. Put npm on PATH.` };
  } catch (error) {
    return { ok: false, detail: errorMessage(error) };
  }
}
