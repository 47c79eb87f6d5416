import type { Instruments, Variables } from '../measuring.js';
import { REPORTS } from '../sandbox-paths.js';

const ADDRESS = '-fsanitize=address -fsanitize-recover=address';
/** The two left out need the C++ runtime, which a C program that links a C++ library does not bring. */
const UNDEFINED = '-fsanitize=undefined -fno-sanitize=vptr,function';
const SANITIZERS: Record<Instruments['oracle'], string> = {
  sanitizers: `${ADDRESS} ${UNDEFINED}`,
  asan: ADDRESS,
  lsan: ADDRESS,
  // A crash under these oracles should not pass for silence.
  hang: ADDRESS,
  assertion: ADDRESS,
  ubsan: UNDEFINED,
  msan: '-fsanitize=memory',
  tsan: '-fsanitize=thread',
  valgrind: '',
  resource: '',
};

/** Relocated counters live in the mapped profile itself, so a crash or a kill loses none. */
const COVERAGE = '-fprofile-instr-generate -fcoverage-mapping -mllvm -runtime-counter-relocation';

export function compilerVariables({ oracle, fuzzing, traced }: Instruments): Variables {
  // Valgrind 3.19 cannot read DWARF 5.
  const flags = [
    '-O0 -gdwarf-4 -fno-omit-frame-pointer',
    SANITIZERS[oracle],
    fuzzing && '-fsanitize=fuzzer-no-link',
  ]
    .filter(Boolean)
    .join(' ');
  return {
    CC: 'clang',
    CXX: 'clang++',
    CFLAGS: flags,
    CXXFLAGS: flags,
    LDFLAGS: flags,
    LIB_FUZZING_ENGINE: '-fsanitize=fuzzer',
    VULNTRIAL_FLAGS: traced ? `${flags} ${COVERAGE}` : flags,
    ASAN_OPTIONS: 'detect_leaks=0',
    ...(traced && { LLVM_PROFILE_FILE: '/dev/null' }),
  };
}

/** With `traced`, reports go to files, where a test runner cannot swallow them. */
export function sanitizerVariables({ oracle, keepGoing, traced }: Instruments): Variables {
  const common = ['handle_abort=1', 'handle_sigill=1'];
  // The fast unwinder drops the frames of code that was built without frame pointers.
  if (oracle === 'lsan') common.push('fast_unwind_on_malloc=0');
  if (traced) common.push(`log_path=${REPORTS}/report`, 'stack_trace_format="    #%n %f at %s:%l"');
  const options = (...own: string[]): string => [...common, ...own].join(':');
  // When ASan does not halt, a leak leaves the program's own exit code as it is.
  const halts = !keepGoing && oracle !== 'lsan';
  return {
    ASAN_OPTIONS: options(
      `detect_leaks=${Number(oracle === 'lsan')}`,
      `halt_on_error=${Number(halts)}`,
      // Two faults in calls of memcpy have the same address, which is the interceptor's.
      'suppress_equal_pcs=0',
      'detect_odr_violation=0',
      'allocator_may_return_null=1',
      'detect_stack_use_after_return=1',
    ),
    UBSAN_OPTIONS: options('print_stacktrace=1', 'report_error_type=1'),
    MSAN_OPTIONS: options(),
    TSAN_OPTIONS: options(),
    VALGRIND_OPTS: `-q --trace-children=yes --leak-check=full --show-leak-kinds=definite --num-callers=40 --fullpath-after=${traced ? ` --log-file=${REPORTS}/report.%p` : ''}`,
  };
}
