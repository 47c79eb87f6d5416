// Makes four small projects with one fix each, and advisories about them. All of it is made up.
// Usage: node set-up.mjs FOLDER
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const folder = process.argv[2];
const PROJECTS = [
  { name: 'shelf', file: 'download.py', day: '2026-02-10', cwe: 'CWE-22', check: '".." in name' },
  { name: 'quill', file: 'render.py', day: '2026-03-17', cwe: 'CWE-79', check: '"<" in name' },
  { name: 'relay', file: 'forward.py', day: '2026-04-21', cwe: 'CWE-918', check: '"://" in name' },
  { name: 'attic', file: 'unpack.py', day: '2021-05-04', cwe: 'CWE-22', check: 'name.startswith("/")' },
];

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function commit(dir, day, message, files) {
  for (const [path, text] of Object.entries(files)) write(join(dir, path), text);
  const env = { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' };
  for (const role of ['AUTHOR', 'COMMITTER']) {
    env[`GIT_${role}_NAME`] = 'example';
    env[`GIT_${role}_EMAIL`] = 'example@example.invalid';
    env[`GIT_${role}_DATE`] = `${day}T12:00:00Z`;
  }
  const git = (...args) => execFileSync('git', ['-C', dir, ...args], { env, encoding: 'utf8' }).trim();
  git('init', '--quiet', '--initial-branch=main');
  git('add', '--all');
  git('commit', '--quiet', '--message', message);
  return git('rev-parse', 'HEAD');
}

function advisory(id, name, fields) {
  const published = '2026-05-01T00:00:00Z';
  const affected = [{ package: { ecosystem: 'PyPI', name } }];
  const record = { id, published, modified: published, affected, ...fields };
  write(join(folder, 'advisories', `${id}.json`), JSON.stringify(record, null, 2));
}

for (const [index, { name, file, day, cwe, check }] of PROJECTS.entries()) {
  const dir = join(folder, 'clones', name);
  const handler = (guard) =>
    `def handle(request):\n    name = request.args["name"]\n${guard}    return use(name)\n`;
  commit(dir, '2020-01-01', 'Start', {
    [`${name}/app.py`]: 'def main():\n    serve()\n',
    [`${name}/settings.py`]: 'PORT = 8000\n',
    [`${name}/${file}`]: handler(''),
  });
  const fix = commit(dir, day, 'Reject a malicious name', {
    [`${name}/${file}`]: handler(`    if ${check}:\n        raise ValueError("not allowed")\n`),
  });
  // As in the real databases, one record links the fix and another names the weakness.
  const ghsa = `GHSA-${name}-example`;
  const references = [{ type: 'FIX', url: `https://git.invalid/example/${name}/commit/${fix}` }];
  advisory(`EXAMPLE-${index + 1}`, name, { aliases: [ghsa], references });
  advisory(ghsa, name, { database_specific: { cwe_ids: [cwe] } });
}
advisory('EXAMPLE-5', 'shelf', { withdrawn: '2026-05-02T00:00:00Z' });
advisory('EXAMPLE-6', 'quill', { summary: 'Not fixed yet' });
