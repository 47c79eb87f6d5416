export interface NeededProgram {
  name: string;
  for: string;
  required?: boolean;
  apt: string;
  /** Left out for a program that macOS takes from the sandbox's image. */
  brew?: string;
}

export const PROGRAMS: NeededProgram[] = [
  { name: 'git', for: 'cases and scan', required: true, apt: 'git', brew: 'git' },
  { name: 'npm', for: 'the demo, and npm releases', apt: 'npm', brew: 'node' },
  { name: 'rg', for: "locate's terminal", required: true, apt: 'ripgrep' },
  { name: 'tree', for: "locate's terminal", apt: 'tree' },
  { name: 'file', for: "locate's terminal", apt: 'file' },
  {
    name: 'python3',
    for: 'PyPI releases, and Python tasks',
    apt: 'python3 python3-pip python3-venv',
    brew: 'python',
  },
  { name: 'go', for: 'Go releases and tasks', apt: 'golang', brew: 'go' },
  { name: 'clang', for: 'audits of C and C++', apt: 'clang libclang-rt-dev' },
  { name: 'llvm-cov', for: 'audits of C and C++', apt: 'llvm' },
  { name: 'make', for: 'audits of C and C++', apt: 'make' },
  { name: 'cmake', for: 'audits of CMake projects', apt: 'cmake' },
  { name: 'autoreconf', for: 'audits of autotools projects', apt: 'autoconf automake libtool' },
  { name: 'valgrind', for: "the audit's Valgrind oracle", apt: 'valgrind' },
];
