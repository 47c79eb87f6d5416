import type { Command } from 'commander';
import { registerBuild } from '../repair/build.js';
import { registerExport } from '../repair/export.js';
import { registerForge } from '../repair/forge.js';
import { registerImport } from '../repair/import.js';
import { registerRun } from '../repair/run.js';
import { registerValidate } from '../repair/validate.js';

export function register(program: Command): void {
  const repair = program
    .command('repair')
    .description('have agents fix vulnerabilities, graded by hidden tests (CVE-Bench)');
  for (const add of [
    registerBuild,
    registerValidate,
    registerRun,
    registerForge,
    registerExport,
    registerImport,
  ])
    add(repair);
}
