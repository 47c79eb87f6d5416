import { type Command, Option } from 'commander';
import { InputError } from '../../errors/index.js';
import { BACKEND_NAMES, runsImages } from '../../sandbox/backends.js';
import type { SandboxChoice } from '../../sandbox/index.js';

export interface SandboxFlags {
  sandbox?: SandboxChoice['backend'];
  image?: string;
  registryTokens?: boolean;
}

export function addSandboxOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--sandbox <name>', 'where code under test runs (default: the first of these that works)')
        .choices(BACKEND_NAMES)
        .env('VULNTRIAL_SANDBOX'),
    )
    .option('--image <name>', 'the image for Docker or Podman (default: one that is built on first use)');
}

/** For the commands that run a set-up. */
export function addRegistryTokensOption(command: Command): Command {
  return command.option(
    '--registry-tokens',
    "give set-up scripts the tokens and passwords in your package clients' settings",
  );
}

export function sandboxChoiceFrom({ sandbox, image, registryTokens }: SandboxFlags): SandboxChoice {
  if (image && sandbox && !runsImages(sandbox)) {
    throw new InputError('--image is for containers. Leave it out, or use --sandbox docker or podman.');
  }
  return {
    ...(sandbox && { backend: sandbox }),
    ...(image && { image }),
    ...(registryTokens && { registryTokens }),
  };
}
