// Measures the harness against its speed targets, and exits with 1 if one is missed.
// It prints Markdown, which --write puts into docs/measurements.md.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const USAGE = `npm run bench -- [--only trial|scale|help]... [--folder DIR]... [--image NAME] [--rounds N]
                 [--trials N] [--commands N] [--no-rivals] [--write]`;
const PARTS = ['help', 'trial', 'scale'];

const { values: flags } = parseArgs({
  options: {
    only: { type: 'string', multiple: true, default: PARTS },
    folder: { type: 'string', multiple: true },
    image: { type: 'string', default: 'localhost/vulntrial-test:1' },
    rounds: { type: 'string', default: '9' },
    trials: { type: 'string', default: '10000' },
    commands: { type: 'string', default: '1' },
    'no-rivals': { type: 'boolean' },
    write: { type: 'boolean' },
    help: { type: 'boolean' },
  },
});
const counts = ['rounds', 'trials', 'commands'];
if (
  flags.help ||
  flags.only.some((part) => !PARTS.includes(part)) ||
  counts.some((name) => !/^[1-9]\d*$/.test(flags[name]))
) {
  console.error(USAGE);
  process.exit(flags.help ? 0 : 2);
}

const root = new URL('..', import.meta.url);
execFileSync(process.execPath, ['scripts/build.mjs', '--noCheck'], { cwd: root, stdio: 'inherit' });
const { removeTree } = await import('../dist/host/index.js');
const work = mkdtempSync(join(tmpdir(), 'vulntrial-bench-'));
process.env.VULNTRIAL_CACHE = join(work, 'cache');
// No harness under test may find the user's keys or servers.
for (const name of Object.keys(process.env)) if (/_API_KEY$|_BASE_URL$/.test(name)) delete process.env[name];

const page = new URL('docs/measurements.md', root);
const machine = `${availableParallelism()} cores (${cpus()[0]?.model}), Node ${process.versions.node}`;
try {
  for (const part of PARTS.filter((name) => flags.only.includes(name))) {
    const load = loadavg()[0].toFixed(1);
    const { measure } = await import(`./harness/${part}.mjs`);
    const { text, targets } = await measure({
      ...flags,
      ...Object.fromEntries(counts.map((name) => [name, Number(flags[name])])),
      work,
    });
    const verdicts = targets.map(({ met, claim }) => `- ${met ? 'Met' : '**Missed**'}: ${claim}`);
    const report = [text, verdicts.join('\n'), `On ${machine}, with a load of ${load} at the start.`].join(
      '\n\n',
    );
    console.log(`\n${report}\n`);
    if (targets.some(({ met }) => !met)) process.exitCode = 1;
    if (flags.write) {
      const section = new RegExp(`(?<=<!-- bench ${part} -->\n).*?(?=<!-- end -->)`, 's');
      writeFileSync(
        page,
        readFileSync(page, 'utf8').replace(section, () => `\n${report}\n\n`),
      );
    }
  }
} finally {
  await removeTree(work);
}
