import type { Command } from 'commander';
import type { SourceOptions } from '../../cases/index.js';
import { collect } from './values.js';

export interface SourceFlags {
  mirror?: string[];
  offline?: boolean;
}

export function addSourceOptions(command: Command): Command {
  return command
    .option(
      '--mirror <template>',
      'where local clones are, with {owner} and {name}; may be repeated',
      collect,
    )
    .option('--offline', 'download nothing');
}

export function sourceOptionsFrom({ mirror = [], offline = false }: SourceFlags): SourceOptions {
  return { mirrors: mirror, offline };
}
