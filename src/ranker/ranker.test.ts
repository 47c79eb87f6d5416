import { execFile } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, describe, expect, it } from 'vitest';
import { cweView } from '../cwe/index.js';
import { cacheDir, packagePath, sha256 } from '../host/index.js';
import { git, scratch } from '../testing/index.js';
import { openRanker, type Ranking, rankerVersion, type Tree } from './index.js';
import { lexicon } from './knowledge/lexicon.js';

const ranker = openRanker();
afterAll(() => ranker.close());

function treeOf(files: Record<string, string>): Tree {
  return {
    dir: scratch(files),
    files: Object.entries(files).map(([path, text]) => ({ path, size: Buffer.byteLength(text) })),
  };
}

const rankOne = async (tree: Tree, cwe: string, threshold = 0) =>
  (await ranker.rank(tree, [[cwe]], { threshold }))[0] as Ranking;

/** A function in each language, with `BODY` on its second line. */
const FUNCTIONS = {
  go: 'func NAME(name string) {\n\tBODY\n}\n',
  java: 'public void NAME(String name) {\n  BODY;\n}\n',
  ts: 'export function NAME(name: string) {\n  BODY;\n}\n',
  py: 'def NAME(name):\n    BODY\n',
  rs: 'pub fn NAME(name: &str) {\n    BODY;\n}\n',
  c: 'void NAME(char *name) {\n  BODY;\n}\n',
  php: '<?php function NAME($name) {\n  BODY;\n}\n',
  rb: 'def NAME(name)\n  BODY\nend\n',
};
type Extension = keyof typeof FUNCTIONS;

function sourceOf(extension: Extension, body: string, functions = 8) {
  const bodies = [body, ...Array.from({ length: functions }, (_, at) => `total = width * ${at} + height`)];
  return bodies
    .map((each, at) => FUNCTIONS[extension].replace('NAME', `step${at}`).replace('BODY', () => each))
    .join('\n');
}

describe('knowledge', () => {
  it.each<[Extension, string, string]>([
    ['go', 'exec.Command("sh", "-c", name).Run()', 'os.Open(filepath.Join(root, name))'],
    ['java', 'Runtime.getRuntime().exec("ls " + name)', 'new FileInputStream(new File(root, name))'],
    ['ts', 'execSync("ls " + name, { shell: true })', 'readFileSync(path.join(root, name))'],
    ['py', 'subprocess.call("ls " + name, shell=True)', 'open(os.path.join(root, name))'],
    ['rs', 'Command::new("sh").arg(name).spawn()', 'File::open(path.join(name))'],
    ['c', 'system(strcat(command, name))', 'fopen(strcat(path, name), "r")'],
    ['php', 'shell_exec("ls " . $name)', 'file_get_contents($root . $name)'],
    ['rb', 'Open3.capture2("ls " + command + name)', 'File.read(File.join(root, name))'],
  ])(
    'tells a command from a path in .%s, and passes over larger files and tests',
    async (extension, command, path) => {
      const tree = treeOf({
        [`src/alpha.${extension}`]: sourceOf(extension, 'total = 0', 12),
        [`src/beta.${extension}`]: sourceOf(extension, command),
        [`src/gamma.${extension}`]: sourceOf(extension, path),
        [`tests/delta.${extension}`]: sourceOf(extension, `${command}; ${path}`),
      });
      const [commands, paths] = (await ranker.rank(tree, [['CWE-78'], ['CWE-22']])) as [Ranking, Ranking];
      expect(commands.files[0]).toMatchObject({ path: `src/beta.${extension}` });
      expect(commands.files[0]?.lines[0]).toEqual({
        line: 2,
        reason: expect.stringMatching(/^command execution: .*no known guard/),
      });
      expect(paths.files[0]).toMatchObject({ path: `src/gamma.${extension}` });
      expect(paths.files[0]?.lines[0]?.line).toBe(2);
      expect(paths.files).toHaveLength(3);
    },
  );

  it("counts a function's parameters as its own input", async () => {
    const text = 'func a() {\n\tos.Open(x)\n}\nfunc b(r *http.Request) {\n\tos.Open(y)\n}\n';
    expect((await rankOne(treeOf({ 'a.go': text }), 'CWE-22')).files[0]?.lines).toEqual([
      { line: 5, reason: expect.stringContaining('outside input (http.Request) on line 4') },
      { line: 2, reason: expect.not.stringContaining('outside input') },
    ]);
  });

  it('names a guard, and is less confident of code that has one', async () => {
    const merge = (guard: string) =>
      treeOf({
        'index.js': `function merge(target, source) {\n  for (const key in source) {\n    ${guard}\n    target[key] = source[key];\n  }\n}\n`,
      });
    const open = await rankOne(merge(''), 'CWE-1321');
    const guarded = await rankOne(merge("if (key === '__proto__') continue;"), 'CWE-1321');
    expect(guarded.files[0]?.lines[0]?.reason).toContain('a possible guard (proto key) on line 3');
    expect(guarded.confidence).toBeLessThan(open.confidence);
  });
});

/** Enough bytes to go to the worker threads, and more files than the shortlist holds. */
const largeFiles = (salt: string) =>
  Object.fromEntries(
    Array.from({ length: 300 }, (_, at) => [
      `pkg/p${at % 17}/f${at}.go`,
      `${sourceOf('go', at % 40 ? `total = ${at}` : 'os.Open(name)', 200 + at)}// ${salt}\n`,
    ]),
  );

describe('rank', () => {
  it('gives sorted probabilities for weaknesses and categories, the same alone as together', async () => {
    const tree = treeOf(largeFiles('together'));
    const queries = [...cweView('owasp'), 'CWE-22', 'CWE-264'].map((id) => [id]);
    const rankings = await ranker.rank(tree, queries, { threshold: 0 });
    for (const { files, submit, confidence } of rankings) {
      const scores = files.map(({ score }) => score);
      expect(scores).toHaveLength(50);
      expect(scores).toEqual(scores.toSorted((a, b) => b - a));
      expect([...scores, confidence].filter((value) => !(value > 0 && value < 1))).toEqual([]);
      expect(submit).toBeGreaterThan(0);
    }
    expect(await rankOne({ ...tree, files: tree.files.toReversed() }, 'CWE-22')).toEqual(rankings.at(-2));
  });

  it('abstains just below the threshold, and still ranks', async () => {
    const tree = treeOf({ 'a.py': sourceOf('py', 'eval(name)') });
    const { confidence } = await rankOne(tree, 'CWE-94');
    expect(await rankOne(tree, 'CWE-94', confidence)).toMatchObject({ submit: 1 });
    expect(await rankOne(tree, 'CWE-94', confidence + 0.001)).toMatchObject({
      submit: 0,
      files: [{ path: 'a.py' }],
    });
    await expect(rankOne(tree, 'CWE-94', Number.NaN)).rejects.toThrow('from 0 to 1');
  });

  it('says "none" of a tree with no code, and copes with empty, binary and overlong files', async () => {
    expect(await rankOne(treeOf({ 'README.md': 'eval(x)' }), 'CWE-94')).toEqual({
      files: [],
      submit: 0,
      confidence: 0,
    });
    const odd = await rankOne(
      treeOf({ 'a.js': '', 'b.ts': '\0\u00ff"/*', 'c.js': '(/['.repeat(1_000_000) }),
      'CWE-94',
    );
    expect(odd.files.map(({ score }) => score > 0)).toEqual([true, true, true]);
  });

  it('names a file that cannot be read, and goes on working', async () => {
    const tree = treeOf(largeFiles('unreadable'));
    await expect(
      rankOne({ ...tree, files: [...tree.files, { path: 'gone.go', size: 1 }] }, 'CWE-22'),
    ).rejects.toThrow('gone.go');
    expect((await rankOne(tree, 'CWE-22')).submit).toBeGreaterThan(0);
  });

  it('reads no file whose content it has seen, under any path', async () => {
    const tree = treeOf({ 'a.py': sourceOf('py', 'eval(name) # seen') });
    const first = await rankOne(tree, 'CWE-94');
    const files = [
      { path: 'b.py', size: tree.files[0]?.size ?? 0, id: git(tree.dir, 'hash-object', 'a.py') },
    ];
    rmSync(tree.dir, { recursive: true });
    expect((await rankOne({ dir: tree.dir, files }, 'CWE-94')).files[0]?.lines).toEqual(
      first.files[0]?.lines,
    );
  });

  it('reads a tree that is not on disk, and of a second one only what differs, even at the same time', async () => {
    const sources = largeFiles('unwritten');
    const read: string[] = [];
    const unwritten = (texts) => ({
      files: Object.keys(texts).map((path) => ({ path, size: texts[path].length, id: sha256(texts[path]) })),
      async read(path: string) {
        read.push(path);
        return Buffer.from(texts[path]);
      },
    });
    const trees = [sources, { ...sources, 'added.go': 'package unwritten' }].map(unwritten);
    const [before] = await Promise.all(trees.map((tree) => rankOne(tree, 'CWE-22')));
    expect(read).toContain('added.go');
    expect(read).toHaveLength(new Set(read).size);
    expect(before).toEqual(await rankOne(treeOf(sources), 'CWE-22'));
  });

  it('agrees between overlapping calls and processes that share one cache', async () => {
    const tree = treeOf(largeFiles('shared'));
    const script = `const { openRanker } = await import(${JSON.stringify(pathToFileURL(packagePath('dist/ranker/index.js')))});
      console.log(JSON.stringify((await openRanker().rank(JSON.parse(process.argv[1]), [['CWE-22']], { threshold: 0 }))[0]));`;
    const inProcess = async () =>
      JSON.parse(
        (
          await promisify(execFile)(process.execPath, [
            '--input-type=module',
            '-e',
            script,
            JSON.stringify(tree),
          ])
        ).stdout,
      );
    const [first, ...others] = await Promise.all([
      inProcess(),
      inProcess(),
      rankOne(tree, 'CWE-22'),
      rankOne(tree, 'CWE-22'),
    ]);
    for (const other of [...others, await rankOne(tree, 'CWE-22')]) expect(other).toEqual(first);
    const dir = cacheDir('features', lexicon().version);
    expect(
      readdirSync(dir).filter((name) => !name.endsWith('.pack') || !existsSync(join(dir, name))),
    ).toEqual([]);
  });
});

it('has a version to pin', () => {
  expect(rankerVersion()).toMatch(/^[0-9a-f]{16}$/);
});
