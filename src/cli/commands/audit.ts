import { type Command, Option } from 'commander';
import { BACKEND_NAMES, runsImages } from '../../sandbox/backends.js';
import { addAgentOptions } from '../options/agent.js';
import { addRunOptions } from '../options/run.js';
import { addSandboxOptions } from '../options/sandbox.js';
import { sinceOption } from '../options/since.js';
import { addSourceOptions } from '../options/source.js';
import { choice, positiveInteger } from '../options/values.js';

const REPO = ['--repo <repo>', 'a URL, a path or owner/name'] as const;
const FIX = ['--fix <sha>', 'the commit that fixed the vulnerability'] as const;
const OUT = ['--out <dir>', 'the output folder; the same command resumes there'] as const;
const TESTS = [
  '--tests <path...>',
  'files or folders that are tests or drivers, whatever their names',
] as const;
const TARGET = ['<path>', "an evidence package, or an audit's output folder"] as const;

export function register(program: Command): void {
  const audit = program
    .command('audit')
    .description('Is a function that a fix changed really the vulnerable one? (VulValidate)');
  const command = (name: string, description: string): Command =>
    audit.command(name).description(description).option('--json', 'print one JSON document');

  addControllerOptions(
    command('commit', 'Audit every function that a fix commit changed.')
      .requiredOption(...REPO)
      .requiredOption(...FIX),
  ).action(async (flags) => (await import('../audit/run.js')).run(flags));
  addControllerOptions(
    addCaseOptions(command('run', "Audit a dataset's instances, a file of cases, or two releases."))
      .argument('[file]', 'JSON Lines of instances')
      .option('--instances <file>', 'the same as the argument'),
  ).action(async (file, flags) => (await import('../audit/run.js')).run({ instances: file, ...flags }));

  addSourceOptions(addCaseOptions(command('triage', 'Say what a run would meet and take, without building.')))
    .argument('[file]', 'JSON Lines of instances')
    .option('--instances <file>', 'the same as the argument')
    .option(...REPO)
    .option(...FIX)
    .option(...TESTS)
    .option('--like <dir>', "estimate the time from this earlier audit's commits")
    .action(async (file, flags) =>
      (await import('../audit/triage.js')).triage({ instances: file, ...flags }),
    );

  addSandboxOptions(
    addSourceOptions(addCaseOptions(command('open', 'Begin an audit that an outside agent drives.'))),
  )
    .option(...REPO)
    .option(...FIX)
    .option('--instances <file>', 'in place of --repo and --fix: a session for each commit of this file')
    .option(...TESTS)
    .requiredOption(...OUT)
    .action(async (flags) => (await import('../audit/session.js')).open(flags));
  addSandboxOptions(command('try', 'Run one experiment of a session.'))
    .argument('<session>', 'the folder that `audit open` printed')
    .requiredOption(
      '--plan <file>',
      'the plan, as JSON; repeatable, and a later field replaces an earlier',
      (path, earlier: string[] = []) => [...earlier, path],
    )
    .option('--file <path=source...>', 'add the file or folder SOURCE to the tree at PATH')
    .action(async (session, flags) => (await import('../audit/session.js')).attempt(session, flags));
  command('decide', "Compute a session's verdicts and write its evidence packages.")
    .argument('<session>', 'the folder that `audit open` printed')
    .option('--rationale <file>', 'the case for one correction or a list of them, as JSON')
    .option('--name <name>', 'the agent to record', 'outside')
    .option('--keep-builds', 'keep the build trees, for more attempts')
    .action(async (session, flags) => (await import('../audit/session.js')).decide(session, flags));

  command('verify', 'Check every byte of evidence, and that it gives the recorded outcome.')
    .argument(...TARGET)
    .action(async (path, flags) => (await import('../audit/evidence.js')).verify(path, flags));
  addSandboxOptions(command('replay', 'Rebuild and rerun from the evidence alone, and compare.'))
    .argument(...TARGET)
    .option('--all', 'every attempt, not only those that the verdict rests on')
    .option('--out <dir>', 'keep the new logs and measurements here')
    .action(async (path, flags) => (await import('../audit/evidence.js')).replay(path, flags));
  command('export', 'Copy packages out of their folder, each with its whole source.')
    .argument(...TARGET)
    .requiredOption('--out <dir>', 'a new folder: the package itself, or for an audit a folder of packages')
    .action(async (path, flags) => (await import('../audit/evidence.js')).exportWhole(path, flags));
  command('pack', 'Build an image for each package, and the release index.')
    .argument(...TARGET)
    .addOption(
      choice(
        '--sandbox <name>',
        'the engine (default: the first that works)',
        BACKEND_NAMES.filter(runsImages),
      ),
    )
    .option('--name <repository>', "the images' repository", 'localhost/vulntrial-evidence')
    .option('--base <image>', "in place of the Dockerfile's base")
    .option('--packages <names>', "the Debian packages to install on it; '' for none")
    .option('--index <file>', 'default: release-index.json in the output folder, or here for one package')
    .action(async (path, flags) => (await import('../audit/evidence.js')).pack(path, flags));
}

function addCaseOptions(command: Command): Command {
  const cases = new Option('--cases <file>', 'JSON Lines of cases, or a VLoc manifest');
  return command
    .optionsGroup('To audit cases or releases:')
    .addOption(cases.conflicts(['package', 'versions']))
    .option('--zips <dir>', "a manifest's folder of zips (default: ghsa-vulns beside it)")
    .option('--case <id...>', 'only these cases')
    .addOption(sinceOption())
    .option('--n-limit <n>', 'only the first n cases', positiveInteger)
    .option('--package <registry:name>', 'as pypi:jinja2 or npm:qs, with --versions')
    .option('--versions <version...>', 'the vulnerable release and the fixed one')
    .optionsGroup('');
}

function addControllerOptions(command: Command): Command {
  const oracles = ['sanitizers', 'asan', 'ubsan', 'lsan', 'msan', 'tsan', 'valgrind', 'hang'];
  const oracle = choice('--oracle <name>', 'default: sanitizers, then those that the fix hints at', oracles);
  const property = 'the security property that the tests check, so that a failing test is a violation';
  command
    .requiredOption(...OUT)
    .option(...TESTS)
    .option('--attempts <n>', "a model's experiments for each commit (default: 12)", positiveInteger)
    .optionsGroup('Options of the static controller:')
    .option('--build <command>', "run at the tree's root, with CC, CXX, CFLAGS, CXXFLAGS and LDFLAGS set")
    .option('--run <command>', 'runs the tests; {input} stands for each input file that the commit brings')
    .option('--setup <command>', 'configures the tree, once for both sides and all hybrids')
    .option(
      '--inputs <path...>',
      'files, or folders of them, that may show the fault, such as public reproducers',
    )
    .option(
      '--budget <seconds>',
      'for each commit; the search takes most of it (default: no limit, and a search of 45 seconds)',
      positiveInteger,
    )
    .option('--control <command>', 'the same driver on a harmless input; a fault on both sides needs one')
    .addOption(oracle.conflicts(['property', 'memoryLimit']))
    .addOption(new Option('--property <text>', property).conflicts('memoryLimit'))
    .option('--memory-limit <mb>', 'growth past this is a violation', positiveInteger)
    .option(
      '--timeout <seconds>',
      'for one run (default: 10 times what the fixed side takes, at least 5)',
      positiveInteger,
    )
    .optionsGroup('');
  return addAgentOptions(addRunOptions(addSandboxOptions(addSourceOptions(command))));
}
