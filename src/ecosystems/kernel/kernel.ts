import { type Ecosystem, UNSUPPORTED } from '../ecosystem.js';
import type { Measuring } from '../measuring.js';
import { compilerCacheVariables } from '../native/compiler-cache.js';
import { nativeCounts } from '../native/native-coverage.js';
import { TOOLS } from '../sandbox-paths.js';
import { isPlainPlan, kernelRecipe } from './kernel-recipes.js';
import { parseKernelReports, symptomOfOracle, unobservedBecause } from './kernel-reports.js';
import { obstacleOf } from './obstacles.js';

const VERSIONS = `echo "qemu: $(qemu-system-x86_64 --version | head -n 1)"
for name in clang gcc; do ! command -v $name >/dev/null || echo "$name: $($name --version | head -n 1)"; done
[ -f /usr/include/libelf.h ] || echo "lacks libelf.h"`;

export const kernelMeasuring: Measuring = {
  needs: ['qemu-system-x86_64', 'make', 'flex', 'bison', 'bc', 'cpio', 'objdump', 'addr2line'],
  mayUse: ['clang', 'llvm-cov', 'llvm-profdata', 'llvm-symbolizer', 'gcc', 'gcov', 'ccache', 'busybox'],
  packages: [
    ...['qemu-system-x86', 'flex', 'bison', 'bc', 'cpio', 'binutils', 'libelf-dev', 'libc6-dev'],
    ...['clang', 'llvm', 'libclang-rt-dev', 'ccache', 'busybox'],
  ],
  versions: VERSIONS,
  wrapper: { asset: 'kernel/kernel.sh', names: ['kernel'] },
  guest: { obstacleOf, unobservedBecause, symptomOfOracle, guide: 'audit/kernel-guide.md' },
  building: {
    systems: (project) => [kernelRecipe(project)],
    fallbacks: () => [],
    runs: (project) => ({ runs: kernelRecipe(project).runs }),
    // kbuild knows all that each object depends on.
    refresh: 'true',
    outsideTheTree: true,
    isPlainPlan,
    cacheVariables: compilerCacheVariables,
  },
  buildVariables: ({ oracle }) => ({ VULNTRIAL_ORACLE: oracle }),
  crashes: {
    sanitizers: ['asan', 'ubsan', 'lsan', 'msan', 'tsan'],
    variables: ({ keepGoing }): Record<string, string> => (keepGoing ? { VULNTRIAL_KEEP_GOING: 'yes' } : {}),
    parse: parseKernelReports,
  },
  coverage: {
    variables: () => ({}),
    print: `sh ${TOOLS}/kernel/coverage.sh "$@"`,
    count: async (lcov, span) => nativeCounts(lcov, span),
  },
};

/** Linux, built for x86-64 and run in a guest. Its scripts are the `kernel` command of a plan. */
export const kernel: Ecosystem = {
  name: 'kernel',
  title: 'the Linux kernel',
  languages: ['c'],
  tree: {
    marks: ['init/main.c', 'kernel/fork.c'],
    // These folders hold programs for user space.
    owns: (path) => !/^(tools|scripts|usr|Documentation)\//.test(path),
  },
  toolchain: { programs: [] },
  errors: { missingName: [], unmetImport: [], interfaceMismatch: [] },
  runners: {},
  reportFormats: [],
  installing: UNSUPPORTED,
  measuring: kernelMeasuring,
};
