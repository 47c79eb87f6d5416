import { existsSync } from 'node:fs';
import { kernelMeasuring } from '../../ecosystems/index.js';
import { findProgram } from '../../host/index.js';
import { hasKvm } from '../../sandbox/index.js';
import type { Check } from './diagnose.js';

/** What an audit of the Linux kernel needs of this machine, when the sandbox has the machine's programs. */
export function kernelCheck(): Check {
  const { needs, packages } = kernelMeasuring;
  const lacking = [
    ...[...needs, 'clang'].filter((name) => !findProgram(name)),
    ...(existsSync('/usr/include/libelf.h') ? [] : ['libelf.h']),
  ];
  const check = { name: 'kernel guests', required: false };
  if (lacking.length > 0) {
    const remedy = `On Debian or Ubuntu: \`sudo apt-get install ${packages.join(' ')}\`.`;
    return { ...check, ok: false, detail: `Audits of Linux need ${lacking.join(', ')}.`, remedy };
  }
  const engine = hasKvm() ? 'KVM' : 'software emulation';
  const cache = findProgram('ccache') ? '' : '; without ccache, each commit takes a whole build';
  return { ...check, ok: true, detail: `QEMU with ${engine}${cache}` };
}
