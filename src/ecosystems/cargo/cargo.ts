import type { Ecosystem } from '../ecosystem.js';
import { nativeCounts } from '../native/native-coverage.js';
import { REPORTS, TOOLS } from '../sandbox-paths.js';
import { cargoSteps, MANIFEST } from './cargo-dependencies.js';
import { cargoRecipes } from './cargo-recipes.js';
import { cargoReport, cargoTest } from './cargo-runner.js';
import { cargoLayout, cargoSetups } from './cargo-setup.js';
import { cargoVariables } from './cargo-variables.js';
import { parseRustFaults, RUST_SYMPTOM } from './rust-faults.js';

/** Coverage can be read only by tools as new as rustc's own LLVM. */
const LLVM_TOOLS = `sh ${TOOLS}/cargo/llvm-tools.sh`;
const VERSIONS = `command -v rustc >/dev/null && {
  echo "rustc: $(rustc --version)"
  ${LLVM_TOOLS} >/dev/null || echo "lacks llvm-cov for rustc's $(rustc -vV | grep LLVM) (rustup component add llvm-tools)"
}`;

export const cargo: Ecosystem = {
  name: 'cargo',
  title: 'Rust',
  languages: ['rust'],
  toolchain: { programs: ['cargo'] },
  errors: {
    missingName: [/cannot find [a-z, ]+ `(\w+)`/g, /no [a-z ]+ `(\w+)` (?:found|in|on)/g],
    unmetImport: [/unresolved import `([\w:]+)`/g],
    interfaceMismatch: [],
    compileError: /^error\b.*\n +--> (\S+\.rs):(\d+):(\d+)/gm,
  },
  runners: { cargo: cargoTest },
  reportFormats: [cargoReport],
  installing: { manifests: [MANIFEST], setups: cargoSetups },
  layout: cargoLayout,
  measuring: {
    // rustc links with the C compiler, and ASan names its frames with the symbolizer.
    needs: ['cargo', 'rustc', 'cc', 'llvm-symbolizer'],
    mayUse: [],
    packages: ['rustup', 'gcc', 'llvm'],
    versions: VERSIONS,
    wrapper: { asset: 'cargo/compiler.sh', names: ['cargo', 'vulntrial-rustc'] },
    dependencies: { steps: cargoSteps },
    building: {
      systems: cargoRecipes,
      fallbacks: () => [],
      runs: (project) => ({ runs: cargoRecipes(project)[0]?.runs ?? [] }),
      refresh: 'true',
    },
    buildVariables: cargoVariables,
    crashes: {
      sanitizers: ['asan'],
      symptom: RUST_SYMPTOM,
      // The short form gives paths from the working folder, which differs from crate to crate.
      variables: () => ({ RUST_BACKTRACE: 'full', RUST_LIB_BACKTRACE: '0' }),
      parse: parseRustFaults,
    },
    coverage: {
      variables: () => ({ LLVM_PROFILE_FILE: `${REPORTS}/%c%m.profraw` }),
      print: `PATH=$(${LLVM_TOOLS}):$PATH sh ${TOOLS}/native/coverage.sh "$@"`,
      count: async (lcov, span) => nativeCounts(lcov, span),
    },
  },
};
