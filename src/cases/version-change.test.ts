import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isEarlierVersion } from './case-history.js';
import { differsInVersionOnly } from './version-change.js';

test.each([
  ['pkg/__init__.py', '__version__ = "1.0"', '__version__ = "1.1rc1"'],
  ['pkg/__init__.py', "VERSION = (1, 2, 0, 'alpha', 1)", "VERSION = (1, 2, 0, 'final', 0)"],
  ['docs/conf.py', "release = '1.0'", "release = '1.1'"],
  ['setup.py', "setup(name='x', version='1.0.dev0')", "setup(name='x', version='1.0')"],
  ['package.json', '"lodash": "~4.17.4",', '"lodash": "^4.17.21",'],
  ['pom.xml', '<version>2.1-SNAPSHOT</version>\n<tag>HEAD</tag>', '<version>2.1</version>\n<tag>x-2.1</tag>'],
  ['gradle.properties', 'version=1.0.RELEASE', 'version=1.1.RELEASE'],
  ['Cargo.toml', 'version = "0.1.0"', 'version = "0.1.1"'],
  ['go.mod', 'a.invalid/b v0.0.0-20200101000000-abcdef012345', 'a.invalid/b v0.1.0'],
  ['cmd/main.go', 'const Version = "v1.2.3"', 'const Version = "v1.2.4"'],
  ['version/version.go', 'Patch = 3\nPrerelease = "dev"', 'Patch = 4\nPrerelease = ""'],
  ['lib/x/gem_version.rb', 'TINY = 1\nPRE = "rc1"', 'TINY = 2\nPRE = nil'],
  [
    'x.h',
    '#define X_VERSION_PATCH 9\n#define X_VERNUM 0x1290',
    '#define X_VERSION_PATCH 10\n#define X_VERNUM 0x12a0',
  ],
  ['CMakeLists.txt', 'project(x VERSION 1.2)', 'project(x VERSION 1.3)'],
  [
    'src/Kernel.php',
    "const VERSION_ID = 40401;\nconst EXTRA_VERSION = 'DEV';",
    "const VERSION_ID = 40402;\nconst EXTRA_VERSION = '';",
  ],
  ['x.js', '/*! x v1.0.0 */\nrun();', '/*! x v1.0.1 */\nrun();'],
  [
    '_version.py',
    "version_info = (1, 7, 0, '.dev0')\n__build__ = 0x0107",
    'version_info = (1, 7, 0)\n__build__ = 0x0108',
  ],
  [
    'pom.xml',
    '<outputTimestamp>2025-04-08T01:18:28Z</outputTimestamp>',
    '<outputTimestamp>2025-05-01T10:00:00Z</outputTimestamp>',
  ],
  ['client.py', 'get(url, agent="x/1.2.3")', 'get(url, agent="x/1.2.4")'],
  ['VERSION', '1.0\n', '1.1'],
  ['ssl.h', '#define WOLFSSL_VERSION "1.0.0"', '#define WOLFSSL_VERSION "1.0.1"'],
])('%s: %s only raises a version', (path, before, after) => {
  expect(differsInVersionOnly(path, before, after)).toBe(true);
});

test.each([
  ['a.py', 'host = "0.0.0.0"', 'host = "127.0.0.1"'],
  ['a.py', 'timeout = 1.5', 'timeout = 2.5'],
  ['a.go', 'MinVersion: 0x0301,', 'MinVersion: 0x0303,'],
  ['a.py', 'ssl_version = "1.0"', 'ssl_version = "1.2"'],
  ['a.c', 'if (version > 3)', 'if (version > 2)'],
  ['a.c', 'char version[8];', 'char version[16];'],
  ['a.c', 'memcpy(version, in, 32);', 'memcpy(version, in, 16);'],
  ['a.c', '* p = 1.5;', '* p = 2.5;'],
  ['version.js', 'const MAX_LENGTH = 25600;', 'const MAX_LENGTH = 256;'],
  ['version.py', 'PART = re.compile(r"\\d{1,9999}")', 'PART = re.compile(r"\\d{1,9}")'],
  ['a.js', 'const versionPattern = /a{1,999}/;', 'const versionPattern = /a{1,9}/;'],
  ['a.py', 'version = run("x 1.0")', "version = run('x', '1.0')"],
  ['a.py', '__version__ = "1.0"\nrun(x)', '__version__ = "1.1"\nrun(quote(x))'],
  ['a.py', '__version__ = "1.0"\nif a:\n  b()\n  c()', '__version__ = "1.1"\nif a:\n  b()\nc()'],
  ['setup.py', 'os.chmod(path, 511)', 'os.chmod(path, 448)'],
])('%s: %s changes more', (path, before, after) => {
  expect(differsInVersionOnly(path, before, after)).toBe(false);
});

test.each([
  ['1.9.0', '1.10.0'],
  ['v1.0.0-rc.2', 'v1.0.0-rc.10'],
  ['2.0rc1', '2.0'],
  ['2024.1', '1!1.0'],
  ['v0.0.0-20200101000000-abc', 'v0.1.0'],
])('%s comes before %s', (first, second) => {
  expect([isEarlierVersion(first, second), isEarlierVersion(second, first)]).toEqual([true, false]);
});

test('of two versions, at most one is earlier', () => {
  const version = fc
    .tuple(fc.array(fc.nat(11), { minLength: 1, maxLength: 3 }), fc.constantFrom('', 'rc1', 'rc2', '.post1'))
    .map(([numbers, suffix]) => numbers.join('.') + suffix);
  fc.assert(
    fc.property(version, version, (a, b) => !(isEarlierVersion(a, b) && isEarlierVersion(b, a))),
    { seed: 1 },
  );
});
