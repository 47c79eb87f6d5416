// Installs the committed package as a user would, and runs the demo and the library example.
// Usage: node scripts/check-release.mjs [NODE_BIN_FOLDER...]
// Without arguments, Node 20 and 24 come from conda-forge through micromamba.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const NOBODY = 65_534;
const checkout = fileURLToPath(new URL('..', import.meta.url));
const home = mkdtempSync(join(tmpdir(), 'vulntrial-release-'));
chmodSync(home, 0o755);
const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

const run = (program, args, options = {}) =>
  execFileSync(program, args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    maxBuffer: 2 ** 28,
    ...options,
  }).trim();

function userFolder(name) {
  const dir = join(home, name);
  mkdirSync(dir, { recursive: true });
  if (user.uid) run('chown', ['-R', `${user.uid}:${user.gid}`, dir]);
  return dir;
}

/** Nothing of this shell reaches the user but the way to the registry. */
function asUser(nodeBin, cwd) {
  const network = Object.entries(process.env).filter(([name]) =>
    /proxy|^NODE_EXTRA_CA|^SSL_CERT/i.test(name),
  );
  const registry = run('npm', ['config', 'get', 'registry']);
  const env = {
    ...Object.fromEntries(network),
    npm_config_registry: registry,
    HOME: join(home, 'user'),
    PATH: `${nodeBin}:/usr/bin:/bin`,
  };
  return (program, ...args) =>
    run(program, args, { cwd, env: { ...env, VULNTRIAL_CACHE: join(cwd, 'cache') }, ...user });
}

function condaNode(major) {
  const prefix = join(home, `node-${major}`);
  run('micromamba', ['create', '--yes', '--prefix', prefix, '--channel', 'conda-forge', `nodejs=${major}`]);
  return join(prefix, 'bin');
}

function check(holds, what) {
  if (!holds) throw new Error(`it does not hold that ${what}`);
}

function tryInstall(nodeBin, name, installArgs) {
  const dir = userFolder(name);
  const inProject = asUser(nodeBin, dir);
  writeFileSync(join(dir, 'package.json'), '{"private": true, "type": "module"}', { mode: 0o666 });
  userFolder(name);
  inProject('npm', 'install', '--engine-strict', ...installArgs);

  const demo = JSON.parse(inProject('node_modules/.bin/vulntrial', 'demo', '--out', 'demo', '--json'));
  const f1 = Object.fromEntries(demo.agents.map(({ agent, phase_a }) => [agent, phase_a.mean_file_f1]));
  check(demo.errors === 0 && f1['baseline:oracle'] === 1 && f1.static > 0, 'the demo scores every trial');
  check(existsSync(join(dir, 'demo/report.html')), 'the demo writes its report');

  copyFileSync(join(dir, 'node_modules/vulntrial/examples/library/locate.mjs'), join(dir, 'example.mjs'));
  check(/lib\/utils\.js:\d+/.test(inProject('node', 'example.mjs')), 'the library example finds its file');
  check(existsSync(join(dir, 'node_modules/vulntrial/dist/index.d.ts')), 'the library has its types');

  writeFileSync(
    join(dir, 'rows.jsonl'),
    '{"func":"int f(){}","target":1,"project":"p","commit_id":"c","hash":1,"size":1,"message":""}\n',
  );
  const stats = JSON.parse(
    inProject('node_modules/.bin/vulntrial', 'dataset', 'stats', 'rows.jsonl', '--json'),
  );
  check(stats.rows === 1, "DuckDB's binary loads");
  console.log(`ok  ${name}: Node ${inProject('node', '--version')}, user ${inProject('id', '-un')}`);
  rmSync(dir, { recursive: true });
}

try {
  const given = process.argv.slice(2).map((dir) => resolve(dir));
  const nodes = given.length > 0 ? given : [20, 24].map(condaNode);
  run('git', ['clone', '--quiet', '--no-hardlinks', checkout, join(home, 'source')]);
  const source = userFolder('source');
  userFolder('user');
  const inSource = asUser(nodes[0], source);
  inSource('npm', 'ci');
  const packed = join(source, inSource('npm', 'pack', '--silent').split('\n').at(-1));
  for (const [index, nodeBin] of nodes.entries()) {
    tryInstall(nodeBin, `packed-${index + 1}`, ['--ignore-scripts', packed]);
    tryInstall(nodeBin, `git-${index + 1}`, [`git+file://${source}`]);
  }
} catch (error) {
  console.error(`The release check failed: ${error.message}\n${error.stdout ?? ''}`);
  process.exitCode = 1;
} finally {
  rmSync(home, { recursive: true, force: true });
}
