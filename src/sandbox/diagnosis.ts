import type { BackendName } from './backends.js';
import type { SandboxBackend, SandboxChoice } from './sandbox.js';

/** What `doctor` says of one back end. */
export type BackendDiagnosis = { name: BackendName } & (
  | {
      works: true;
      version: string;
      overlay: 'mount' | 'copy';
      limited_by: SandboxBackend['limitedBy'];
      /** The three fields above, in words. */
      summary: string;
    }
  | { works: false; problem: string; remedy: string }
);

/** The conformance suite also tries what a back end falls back on, on a machine that would not need it. */
export interface ProbeChoice extends SandboxChoice {
  limitedBy?: 'watchdog';
  overlay?: 'copy';
}

export interface Probe {
  diagnosis: BackendDiagnosis;
  backend?: SandboxBackend;
}

export function unusable(name: BackendName, problem: string, remedy: string): Probe {
  return { diagnosis: { name, works: false, problem, remedy } };
}

const INSTALLERS: [family: RegExp, command: string, docker: string][] = [
  [/debian|ubuntu/, 'sudo apt-get install', 'docker.io'],
  [/fedora|rhel|centos/, 'sudo dnf install', 'moby-engine'],
  [/arch/, 'sudo pacman -S', 'docker'],
  [/suse/, 'sudo zypper install', 'docker'],
  [/alpine/, 'sudo apk add', 'docker'],
];

/** How to get a back end, given the platform and the text of /etc/os-release. */
export function installAdvice(name: BackendName, platform: string, osRelease: string): string {
  if (platform === 'darwin') {
    return name === 'docker'
      ? 'Install Docker Desktop and start it.'
      : 'Run `brew install podman && podman machine init && podman machine start`.';
  }
  if (platform !== 'linux') return 'Run vulntrial on Linux or macOS; on Windows, inside WSL 2.';
  const families = osRelease.match(/^ID(_LIKE)?=.*$/gm)?.join(' ') ?? '';
  const [, command, docker] = INSTALLERS.find(([family]) => family.test(families)) ?? [];
  if (!command) return `Install your system's ${name} package.`;
  return `Run \`${command} ${name === 'docker' ? docker : name}\`.`;
}
