import type { Provider } from '../providers.js';

export const PROGRAM_NAMES = ['claude-code', 'codex'] as const;
export type ProgramName = (typeof PROGRAM_NAMES)[number];

/** One build of a program, as its maker publishes it on npm. */
export interface ProgramBuild {
  package: string;
  /** Of the package's archive, in npm's notation. */
  integrity: string;
  /** Inside the package. */
  executable: string;
}

export interface Program {
  provider: Provider;
  version: string;
  /** For Linux, by `process.arch`. */
  builds: Record<string, ProgramBuild | undefined>;
}

const CLAUDE_CODE = '2.1.358';
const CODEX = '0.177.3';

/** The coding agents that are known by name. `assets/agents/sandboxed/NAME.sh` starts each. */
export const PROGRAMS: Record<ProgramName, Program> = {
  'claude-code': {
    provider: 'anthropic',
    version: CLAUDE_CODE,
    builds: {
      x64: {
        package: `@anthropic-ai/claude-code-linux-x64@${CLAUDE_CODE}`,
        integrity:
          'sha512-hJzq7K+oWwLZAe6VlpCAvk2WE3ZQKybzSveBE3a+9VD5ICQHkoc+J5wu1aiabJuTafMImHES9i9CQYI6LfF1KA==',
        executable: 'claude',
      },
      arm64: {
        package: `@anthropic-ai/claude-code-linux-arm64@${CLAUDE_CODE}`,
        integrity:
          'sha512-Ygp6cwBQruDgABJMGuNqU9vzBke06TY2XnS6TWr+7LgQfiKSBwqrrTFmKCICdVQRZIw1+Z8OToxAMqvUq+caEg==',
        executable: 'claude',
      },
    },
  },
  codex: {
    provider: 'openai',
    version: CODEX,
    builds: {
      x64: {
        package: `@openai/codex@${CODEX}-linux-x64`,
        integrity:
          'sha512-l6avzBA53njl5CfebGNa2PN/sYb7QrNMgb598P9SRgpGmemNGVrt3IeW8Ov4ZCsZdMzkoZvl897mBzR+RjzRmg==',
        executable: 'vendor/x86_64-unknown-linux-musl/bin/codex',
      },
      arm64: {
        package: `@openai/codex@${CODEX}-linux-arm64`,
        integrity:
          'sha512-UKpOueFYuSQzb9g004tLHgrGbTTBSQ9NVU5AOLxI+urQkaXayKKrEUj5SJtnmdmm8ADSboSICNIT3EUplwoXPA==',
        executable: 'vendor/aarch64-unknown-linux-musl/bin/codex',
      },
    },
  },
};

export function isProgramName(name: string): name is ProgramName {
  return (PROGRAM_NAMES as readonly string[]).includes(name);
}
