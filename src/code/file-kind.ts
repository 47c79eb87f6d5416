import { languageOf } from './language.js';

/** `source` is a project's own implementation; `other` is not code at all. */
export type FileKind = 'source' | 'test' | 'example' | 'vendored' | 'generated' | 'config' | 'other';

const TEST_FOLDER =
  /^(__(tests?|mocks|fixtures|snapshots)__|tests?[-_.].+|.+[-_.]tests?|tests?|test(data|utils?|lib|suite|cases|helpers?)|testing|unittests?|spec|e2e|cypress|fixtures?|mocks?|fuzz|benches|benchmarks?)$/i;
const CAMEL_TEST_FOLDER = /^([a-z]+Test|testFixtures)$/;
const TEST_FILE =
  /^(tests?|conftest|test_?utils?|test_?helpers?)\.|^tests?[-_]|[-_.](tests?|spec|unittest|e2e|cy|bench|test-d)\.[^.]+$/i;
const CAMEL_TEST_FILE =
  /(Tests?|TestCase|[a-z]IT)\.(java|kt|scala|groovy|cs|php|swift)$|Spec\.(scala|groovy)$|^Test[A-Z]\w*\.java$/;
const EXAMPLE_FOLDER = /^(_?examples?|samples?|demos?|docs?|documentation)$/i;
const VENDORED_FOLDER = /^(vendor|_vendor|node_modules|bower_components|third[-_]?party|Godeps)$/i;
const GENERATED_FILE =
  /[.-]min\.[cm]?js$|\.pb(\.\w+)?\.(go|cc|h)$|_pb2(_grpc)?\.py$|^zz_generated|\.d\.[cm]?ts$/;
const CONFIG_FILE =
  /^(setup\.py|noxfile\.py|(gulp|grunt|jake)file\..+|\..+rc\.[cm]?js|(webpack|rollup|vite|vitest|jest|karma|babel|eslint|prettier|playwright|tailwind|postcss)\.(.+\.)?conf(ig)?\..+)$/i;

/** Judges a path by whole segments and the file's name, so `latest.py` is source and `a.spec.ts` a test. */
export function fileKind(path: string): FileKind {
  if (languageOf(path) === undefined) return 'other';
  const segments = path.split('/');
  const name = segments.pop() ?? '';
  // Below src/main, folders are package names: com/example and org/x/spec hold production code.
  const main = segments.findIndex((segment, index) => segment === 'main' && segments[index - 1] === 'src');
  const folders = main < 0 ? segments : segments.slice(0, main);
  if (folders.some((folder) => VENDORED_FOLDER.test(folder))) return 'vendored';
  if (folders.some((folder) => TEST_FOLDER.test(folder) || CAMEL_TEST_FOLDER.test(folder))) return 'test';
  if (main < 0 && (TEST_FILE.test(name) || CAMEL_TEST_FILE.test(name))) return 'test';
  if (folders.some((folder) => EXAMPLE_FOLDER.test(folder))) return 'example';
  if (GENERATED_FILE.test(name) || (folders.includes('dist') && /\.[cm]?js$/.test(name))) return 'generated';
  return CONFIG_FILE.test(name) ? 'config' : 'source';
}
