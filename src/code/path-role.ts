import { posix } from 'node:path';
import { byFolder } from './by-folder.js';
import { languageOf } from './language.js';
import { type ProjectFacts, testFiles } from './test-files.js';
import { tellingFolders } from './test-names.js';

/**
 * What a file is to its project. `source` and `template` are the product, and a `page` is HTML that may
 * be. `test` covers the helpers and data of tests. `other` is any remaining file that is not code.
 */
export type PathRole =
  'source' | 'template' | 'page' | 'test' | 'example' | 'vendored' | 'generated' | 'config' | 'other';

export type RoleOf = (path: string) => PathRole;

const EXAMPLE_FOLDER = /^(_?examples?|samples?|demos?|docs?|documentation)$/i;
const VENDORED_FOLDER = /^(vendor|_vendor|node_modules|bower_components|third[-_]?party|Godeps)$/i;
const TEMPLATE_FOLDER = /(^|\/)(templates?|views?)\//i;
const TEMPLATE = /\.(jsp|erb|ejs|hbs|mustache|pug|twig|j2|jinja2?|vm|ftl|tmpl|tpl|gohtml)$/i;
const PAGE = /\.html?$/i;
const GENERATED_FILES = [
  /[.-]min\.[cm]?js$|\.d\.[cm]?ts$/,
  /\.pb(\.\w+)?\.(go|cc|h)$|_pb2(_grpc)?\.py$/,
  /^zz_generated/,
];
const CONFIG_FILES = [
  /^(setup\.py|noxfile\.py|(gulp|grunt|jake)file\..+|\..+rc\.[cm]?js)$/i,
  /^(webpack|rollup|vite|babel|eslint|prettier|tailwind|postcss)\.(.+\.)?conf(ig)?\../i,
  /^(vitest|jest|karma|playwright)\.(.+\.)?conf(ig)?\../i,
];

/** The role of each path in one project. Every track asks here, with the facts that it has. */
export function pathRoles(facts: ProjectFacts): RoleOf {
  const isTest = testFiles(facts);
  const placeOf = byFolder((folder) => {
    const names = folder.split('/', tellingFolders(folder).length);
    return {
      isVendored: names.some((name) => VENDORED_FOLDER.test(name)),
      isExample: names.some((name) => EXAMPLE_FOLDER.test(name)),
      isBuilt: names.includes('dist'),
    };
  });
  return (path) => {
    const { isVendored, isExample, isBuilt } = placeOf(path);
    // The tests of vendored code are the project's only where its runner may have run them.
    if ((!isVendored || facts.collected) && isTest(path)) return 'test';
    const isCode = languageOf(path) !== undefined;
    if (isVendored) return isCode ? 'vendored' : 'other';
    if (isExample) return isCode ? 'example' : 'other';
    if (!isCode) return isBuilt ? 'other' : roleOfMarkup(path);
    const name = posix.basename(path);
    if (isBuilt && /\.[cm]?js$/.test(name)) return 'generated';
    if (GENERATED_FILES.some((pattern) => pattern.test(name))) return 'generated';
    return CONFIG_FILES.some((pattern) => pattern.test(name)) ? 'config' : 'source';
  };
}

/** The role of a path of which nothing else is known. `latest.py` is source and `a.spec.ts` a test. */
export const pathRole: RoleOf = pathRoles({});

/** The roles of the paths of one tree. */
export function rolesAmong(files: readonly { path: string }[]): RoleOf {
  return pathRoles({ files: files.map(({ path }) => path) });
}

function roleOfMarkup(path: string): PathRole {
  if (PAGE.test(path)) return TEMPLATE_FOLDER.test(path) ? 'template' : 'page';
  return TEMPLATE.test(path) ? 'template' : 'other';
}
