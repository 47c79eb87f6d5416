import type { BackendName } from './backends.js';

export interface Mount {
  /** A folder or file of the host. */
  source: string;
  /** Its absolute path inside the sandbox. */
  target: string;
  /** `overlay` is writable inside and leaves the source untouched; its changes end with the sandbox. */
  mode: 'read-only' | 'writable' | 'overlay';
}

export interface SandboxLimits {
  /** Resident memory of all processes together. Default 4 GiB. */
  memoryBytes?: number;
  /** Processes and threads at one time. Default 1,024. */
  processes?: number;
  /** Cores' worth of processor time. Only a cgroup holds this one. */
  cpus?: number;
  /** Disk space that all commands together may take. Default 2 GiB, or `VULNTRIAL_WRITE_LIMIT_MB`. */
  writeBytes?: number;
}

export interface HiddenPackages {
  /** Packages that are hidden even where a toolchain bundles them. */
  named?: string[];
  /** Also hides headers and the source of Go, for a sandbox that builds nothing. */
  buildSources?: boolean;
}

export interface SandboxSpec {
  mounts: Mount[];
  /** Where commands start: a folder of a mount or of the system. */
  workdir: string;
  /** Added to a fixed minimal environment. Nothing of the host's is inherited. */
  env?: Record<string, string>;
  /** For set-up only: the network, and the user's registry addresses and certificates. */
  network?: boolean;
  /** Programs of the host, by name or path, whose installations are mounted read-only and put on PATH. */
  toolchains?: string[];
  /**
   * For an agent and the code that it writes: hides the packages that the host or the default image has
   * installed, which may hold a fixed release. What the toolchains themselves consist of stays.
   */
  hidePackages?: HiddenPackages;
  /** For a virtual machine inside the sandbox: the host's KVM device, where the user has it. */
  kvm?: boolean;
  limits?: SandboxLimits;
  /** The container back end's image, in place of its default. */
  image?: string;
}

export interface ExecRequest {
  /** The program and its arguments. No shell is involved. */
  command: string[];
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string | Uint8Array;
  timeoutMs: number;
  /** For each stream. The head is kept, and the command goes on. Default 1 MiB. */
  maxOutputBytes?: number;
  /** The command is stopped once both streams together pass this. Default 64 MiB, or twice `maxOutputBytes`. */
  stopAtOutputBytes?: number;
  signal?: AbortSignal;
}

export interface ExecResult {
  /** 128 plus the signal's number when a signal ended the command; 127 for a program that is not there. */
  exitCode: number;
  stdout: string;
  stderr: string;
  /** The size of both streams before the cut. */
  outputBytes: number;
  truncated: boolean;
  /** The limit that ended the command, if one did. What it printed until then is kept. */
  limit?: 'time' | 'output' | 'memory' | 'processes' | 'writes';
  durationMs: number;
}

/** A path under an overlay mount that was written or deleted; it may still equal the source's. */
export type OverlayChange =
  | { type: 'file'; path: string; executable: boolean; size: number; read: () => Promise<Buffer> }
  | { type: 'symlink'; path: string; linkTarget: string }
  | { type: 'deleted'; path: string };

/**
 * Files under writable and overlay mounts, and in /tmp, last from one command to the next. Processes do not.
 * One command runs at a time; further calls wait their turn.
 */
export interface Sandbox {
  /** Resolves whatever the command does. Rejects only when the sandbox itself fails, the disk is full or `signal` aborts. */
  exec(request: ExecRequest): Promise<ExecResult>;
  /** File by file, what changed under the overlay mounted at `target`. Paths are relative to it. */
  changes(target: string): Promise<OverlayChange[]>;
  close(): Promise<void>;
}

export interface ImageRequest {
  /** The file's path. */
  dockerfile: string;
  context: string;
  tag: string;
  buildArgs?: Record<string, string>;
  signal?: AbortSignal;
}

export interface SandboxBackend {
  name: BackendName;
  /** What holds memory and processes to their limits on this machine. */
  limitedBy: 'cgroup' | 'watchdog';
  open(spec: SandboxSpec): Promise<Sandbox>;
  /** Only in a back end that runs images. Resolves to the image's id. */
  buildImage?(request: ImageRequest): Promise<string>;
}

export interface SandboxChoice {
  /** Left out: bubblewrap where it works, else Docker or Podman. */
  backend?: BackendName;
  /** The container back end's default image. */
  image?: string;
  /** Only a back end that runs images will do, as when `image` is given. */
  needsImages?: boolean;
  /** A sandbox with the network also gets the tokens and passwords in the user's client settings. */
  registryTokens?: boolean;
}
