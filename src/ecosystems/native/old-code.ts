import type { FixedProject, Remedy } from '../measuring.js';
import { undefinedSymbols } from './systems/features.js';

const undefinedReference = (names: string): RegExp =>
  new RegExp(`undefined (reference to [\`']|symbol: )(${names})\\b`);
const unknownName = (names: string): RegExp =>
  new RegExp(`error: (unknown type name|use of undeclared identifier|no \\w+ named) '(${names})'`);
const inCpp = (error: string): RegExp => new RegExp(`\\.(cc|cpp|cxx|hpp|hh):\\d+:\\d+: error: (${error})`);

/** An error, and the lines of `.vulntrial-flags` that give the code the compiler or library it was written for. */
const FLAGS: [RegExp, string[]][] = [
  // `extern inline` changed its meaning with C99.
  [/multiple definition of|duplicate symbol/, ['c -fgnu89-inline']],
  // The optimiser used to fold these calls away, or the linker found the library through another.
  [undefinedReference('(sqrt|pow|floor|ceil|log|log2|log10|exp|sin|cos|fmod|round|lrint)f?'), ['c -lm']],
  // They left <sys/types.h> in glibc 2.28.
  [
    undefinedReference('major|minor|makedev'),
    [
      'c -Dmajor(d)=gnu_dev_major(d)',
      'c -Dminor(d)=gnu_dev_minor(d)',
      'c -Dmakedev(a,b)=gnu_dev_makedev(a,b)',
    ],
  ],
  [unknownName('u_(char|short|int|long)|caddr_t|PATH_MAX|M_PI'), ['c -D_DEFAULT_SOURCE']],
  // The C++ library's headers used to include more of each other.
  [unknownName('u?int(8|16|32|64|ptr)_t'), ['c++ -includecstdint']],
  [unknownName('numeric_limits'), ['c++ -includelimits']],
  [unknownName('mem(cpy|set|cmp|move)|str(len|cmp|ncmp|cpy|ncpy|chr)'), ['c++ -includecstring']],
  [unknownName('malloc|free|exit|atoi|abort|getenv'), ['c++ -includecstdlib']],
  [unknownName('close|unlink|getpid|sleep|usleep|getopt'), ['c++ -includeunistd.h']],
  [
    inCpp(
      "reference to '\\w+' is ambiguous|.* with an rvalue of type 'bool'|no viable conversion .*stream.* to 'bool'",
    ),
    ['c++ -std=gnu++98'],
  ],
];

/** glibc dropped these headers, and most code that includes one uses nothing of it. */
const DROPPED_HEADER =
  /'(sys\/sysctl\.h|xlocale\.h|stropts\.h|sys\/stropts\.h|libio\.h|sys\/vtimes\.h)' file not found/g;
const GCC_ONLY_FLAG = /error: (?:unknown argument:?|unsupported option) '(-[^\s']+)'/g;

/** What lets old code, or code for GCC alone, get past the errors of this log. */
export function oldCodeRemedies(log: string, project: FixedProject): Remedy[] {
  const flags = [
    ...FLAGS.flatMap(([error, lines]) => (error.test(log) ? lines : [])),
    ...[...log.matchAll(GCC_ONLY_FLAG)].map(([, flag]) => `drop ${flag}`),
    ...(lacksInlineFunction(log, project) ? ['c -fgnu89-inline'] : []),
  ];
  return [
    ...flags.map((value) => ({ type: 'flag', value })),
    ...[...log.matchAll(DROPPED_HEADER)].map(([, value = '']) => ({ type: 'header', value })),
  ];
}

/** Since C99 a plain `inline` function has no code of its own, which shows once nothing is optimised. */
function lacksInlineFunction(log: string, { paths, read }: FixedProject): boolean {
  const names = undefinedSymbols(log);
  if (names.length === 0) return false;
  const definition = new RegExp(`inline[\\w\\s*]{0,100}\\b(${names.join('|')})\\s*\\(`, 'i');
  return paths.some((path) => /\.[ch]$/.test(path) && definition.test(read(path)));
}
