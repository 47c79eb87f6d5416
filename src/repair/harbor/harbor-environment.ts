import { cp, readdir, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { quote } from 'shlex';
import { imageStepsFor, programsNamedIn } from '../../ecosystems/index.js';
import { fillTemplate, readAsset } from '../../host/index.js';
import { type Environment, type EnvironmentOptions, REPO, TASK_ROOT } from '../environment/environment.js';
import { openTaskFix } from '../environment/revisions.js';
import { imageArguments, UPSTREAM_BASE, writeImageContext } from '../environment/task-image.js';
import { TEST_PATH, TOOL_HOMES } from '../environment/task-layout.js';
import { isSetupFile, type RepairTask } from '../tasks/load-task.js';
import { copyTaskEntries, DOCKERFILE, META_FILE, readScript } from '../tasks/task-files.js';

/** Harbor's agent has a shell. As this user it can write to the repository and nothing else of the task. */
export const AGENT_USER = 'agent';

/** Harbor's `environment/`: a Dockerfile that runs the task's set-up and then removes the answers. */
export async function writeHarborEnvironment(
  environment: Environment,
  dir: string,
  options: EnvironmentOptions,
): Promise<void> {
  const { task } = environment;
  const forSetup = task.entries.filter((name) => name === META_FILE || isSetupFile(name));
  if (task.entries.includes(DOCKERFILE)) await writeImageContext(task, dir);
  await copyTaskEntries(task.dir, forSetup, join(dir, 'set-up'));
  const fix = await openTaskFix(task, options);
  if (fix) await cp(fix.before.dir, join(dir, 'set-up', REPO), { recursive: true, verbatimSymlinks: true });
  await writeFile(join(dir, 'prepare.sh'), await prepareScript(environment));
  await writeFile(join(dir, DOCKERFILE), await dockerfile(task, options.sandbox?.image));
}

async function dockerfile(task: RepairTask, image: string | undefined): Promise<string> {
  const programs = programsNamedIn([task.scripts.setup, task.scripts.tests, task.runner.command].join('\n'));
  // The verifier needs Node.
  const needed = [...new Set([...programs, 'node', ...(task.meta.tests.command ? ['clang'] : [])])];
  const base = image
    ? [`FROM ${image} AS base`]
    : [
        readAsset('repair/Containerfile')
          .replace(/^#.*\n/, '')
          .replace(/^FROM .*/, '$& AS base')
          .trim(),
        ...imageStepsFor(needed),
      ];
  const own = task.entries.includes(DOCKERFILE) ? await readScript(join(task.dir, DOCKERFILE)) : '';
  const defaults = imageArguments(task);
  return `${[
    ...base,
    own
      .replace(UPSTREAM_BASE, 'base')
      .replace(/^ARG (\w+)$/gm, (line, name: string) => (defaults[name] ? `${line}=${defaults[name]}` : line))
      .trim(),
    'USER root',
    ...Object.entries(TOOL_HOMES).map(([name, value]) => `ENV ${name}=${JSON.stringify(value)}`),
    `COPY set-up/ ${TASK_ROOT}/`,
    'COPY prepare.sh /prepare.sh',
    'RUN bash /prepare.sh && rm /prepare.sh',
    `ENV PATH=${TEST_PATH}:$PATH GOCACHE=/tmp/go-cache`,
    `WORKDIR ${TASK_ROOT}/${REPO}`,
  ]
    .filter(Boolean)
    .join('\n')}\n`;
}

async function prepareScript({ tree, built }: Environment): Promise<string> {
  const removals = built.leaks.map((leak) => {
    const path = leak.replace(/\/$/, '');
    // The image may have another Python than this machine.
    const remove = `rm -rf ${path
      .split(/(?<=python3\.)\d+/)
      .map(quote)
      .join('*')}`;
    return leak.endsWith('/')
      ? `${remove} && ln -s ${posix.relative(posix.dirname(path), REPO)} ${quote(path)}`
      : remove;
  });
  const kept = (await readdir(tree)).map((name) => `! -name ${quote(name)}`).join(' ');
  return fillTemplate('repair/harbor/prepare.sh', { kept, removals: removals.join('\n'), user: AGENT_USER });
}
