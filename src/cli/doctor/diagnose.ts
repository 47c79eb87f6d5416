import { keyVariable, readEnvironment } from '../../agents/environment.js';
import type { ModelSettings } from '../../agents/index.js';
import { isHosted, PROVIDERS } from '../../agents/providers.js';
import { errorMessage } from '../../errors/index.js';
import { cacheDir, findProgram, withTempDir } from '../../host/index.js';
import { BACKENDS, type BackendDiagnosis, runsImages, sandboxDiagnostics } from '../../sandbox/index.js';
import { alignColumns } from '../../tables/index.js';
import { agentCheck } from './agent-check.js';
import { kernelCheck } from './kernel-check.js';
import { PROGRAMS } from './programs.js';

const OLDEST_NODE = '20.19';

export interface Check {
  name: string;
  ok: boolean;
  required: boolean;
  detail: string;
  remedy?: string;
}

export interface Diagnosis {
  /** Everything required is there. */
  ok: boolean;
  checks: Check[];
  sandboxes: BackendDiagnosis[];
}

export async function diagnose(agents: string[], model: ModelSettings): Promise<Diagnosis> {
  const sandboxes = await sandboxDiagnostics();
  const checks = [
    nodeCheck(),
    await cacheCheck(),
    ...sandboxChecks(sandboxes),
    ...programChecks(sandboxes),
    ...(usesImage(sandboxes) ? [] : [kernelCheck()]),
    ...(await keyChecks()),
    ...(await Promise.all(agents.map((agent) => agentCheck(agent, model)))),
  ];
  return { ok: checks.every(({ ok, required }) => ok || !required), checks, sandboxes };
}

export function formatDiagnosis({ ok, checks }: Diagnosis): string {
  const mark = (check: Check): string => (check.ok ? 'ok' : check.required ? 'MISSING' : 'optional');
  const rows = checks.map((check) => [
    mark(check),
    check.name,
    [check.detail, check.remedy].filter(Boolean).join(' '),
  ]);
  return `${alignColumns(rows)}\n\n${ok ? 'Ready.' : 'Something required is missing; see above.'}`;
}

function nodeCheck(): Check {
  const ok = process.versions.node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0;
  return {
    name: 'node',
    ok,
    required: true,
    detail: process.version,
    remedy: ok ? undefined : `Install ${OLDEST_NODE} or later.`,
  };
}

async function cacheCheck(): Promise<Check> {
  const check = { name: 'cache', required: true };
  return withTempDir(async () => ({ ...check, ok: true, detail: cacheDir() })).catch((error: unknown) => ({
    ...check,
    ok: false,
    detail: `${errorMessage(error)}.`,
    remedy: 'Set VULNTRIAL_CACHE to a folder that you can write to.',
  }));
}

/** One back end is enough; with none, the first that this platform offers is the one to get. */
function sandboxChecks(sandboxes: BackendDiagnosis[]): Check[] {
  const first =
    sandboxes.find(({ works }) => works) ??
    sandboxes.find(({ name }) => process.platform === 'linux' || !BACKENDS[name].linuxOnly);
  return sandboxes.map((sandbox) => ({
    name: sandbox.name,
    ok: sandbox.works,
    required: sandbox === first,
    ...(sandbox.works
      ? { detail: `${sandbox.summary}${sandbox === first ? '; the default sandbox' : ''}` }
      : { detail: sandbox.problem.replace(/\.?$/, '.'), remedy: sandbox.remedy }),
  }));
}

/** The sandbox's programs are then those of an image, and not this machine's. */
function usesImage(sandboxes: BackendDiagnosis[]): boolean {
  const working = sandboxes.find(({ works }) => works);
  return process.platform !== 'linux' || (working !== undefined && runsImages(working.name));
}

function programChecks(sandboxes: BackendDiagnosis[]): Check[] {
  const inImage = usesImage(sandboxes);
  return PROGRAMS.filter(({ brew }) => brew !== undefined || !inImage).map(
    ({ name, required = false, apt, brew, for: use }) => {
      const path = findProgram(name);
      if (path !== undefined) return { name, ok: true, required, detail: path };
      const remedy =
        process.platform === 'darwin'
          ? `Run \`brew install ${brew}\`.`
          : `On Debian or Ubuntu: \`sudo apt-get install ${apt}\`.`;
      return { name, ok: false, required, detail: `Needed for ${use}.`, remedy };
    },
  );
}

async function keyChecks(): Promise<Check[]> {
  const environment = await readEnvironment();
  return PROVIDERS.filter(isHosted).map((provider) => {
    const check = { name: keyVariable(provider), required: false };
    const { key, signing } = environment.of(provider);
    if (key) return { ...check, ok: true, detail: signing ? 'an AWS access key stands in for it' : 'set' };
    return {
      ...check,
      ok: false,
      detail: `Needed for ${provider}: agents.`,
      remedy: 'Set it in the environment or in .env.',
    };
  });
}
