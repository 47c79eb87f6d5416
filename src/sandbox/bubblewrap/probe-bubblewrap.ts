import { errorMessage } from '../../errors/index.js';
import { findProgram, runProgram, withTempDir } from '../../host/index.js';
import { installAdvice, type Probe, type ProbeChoice, unusable } from '../diagnosis.js';
import { findLimiter, WATCHDOG } from '../limits/find-limiter.js';
import { readKernelFile } from '../limits/limits.js';
import type { SandboxBackend } from '../sandbox.js';
import { type Bubblewrap, openBubblewrap } from './open-bubblewrap.js';

/** Finds out what works by opening a sandbox: much depends on the kernel and on the cache's file system. */
export async function probeBubblewrap(choice: ProbeChoice): Promise<Probe> {
  const advice = installAdvice('bubblewrap', process.platform, readKernelFile('/etc/os-release'));
  if (process.platform !== 'linux') return unusable('bubblewrap', 'it runs only on Linux', advice);
  const program = findProgram('bwrap');
  if (!program) return unusable('bubblewrap', 'bwrap is not on PATH', advice);

  const version = /[\d.]+/.exec((await runProgram(program, ['--version'])).stdout.toString())?.[0] ?? '0.0';
  const isAtLeast = (needed: string): boolean => version.localeCompare(needed, 'en', { numeric: true }) >= 0;
  const bestLimiter = choice.limitedBy === 'watchdog' ? WATCHDOG : await findLimiter();
  const overlays =
    isAtLeast('0.11') && choice.overlay !== 'copy' ? (['mount', 'copy'] as const) : (['copy'] as const);
  const candidates = [...new Set([bestLimiter, WATCHDOG])].flatMap((limiter) =>
    overlays.flatMap((overlayBy) =>
      [...new Set([isAtLeast('0.8'), false])].map((disableUserns) => ({
        program,
        limiter,
        overlayBy,
        disableUserns,
        registryTokens: choice.registryTokens ?? false,
      })),
    ),
  );

  let problem = '';
  for (const bubblewrap of candidates) {
    try {
      await tryOut(bubblewrap);
    } catch (error) {
      problem = errorMessage(error);
      continue;
    }
    const { overlayBy, limiter } = bubblewrap;
    const open: SandboxBackend['open'] = (spec) => openBubblewrap(bubblewrap, spec);
    const trees = overlayBy === 'mount' ? 'overlay mounts' : 'copies in place of overlay mounts';
    return {
      backend: { name: 'bubblewrap', limitedBy: limiter.type, open },
      diagnosis: {
        name: 'bubblewrap',
        works: true,
        version,
        overlay: overlayBy,
        limited_by: limiter.type,
        summary: `bubblewrap ${version}, with ${trees}; memory and processes are limited by ${limiter.description}`,
      },
    };
  }
  const remedy = isAtLeast('0.5')
    ? namespaceAdvice(program, readKernelFile)
    : 'Install bubblewrap 0.5 or later.';
  return unusable('bubblewrap', problem, remedy);
}

function tryOut(bubblewrap: Bubblewrap): Promise<void> {
  return withTempDir(async (source) => {
    const mounts = [{ source, target: '/work', mode: 'overlay' as const }];
    await (await openBubblewrap(bubblewrap, { mounts, workdir: '/work' })).close();
  });
}

/** Bubblewrap that is installed and fails is nearly always being refused a user namespace. */
export function namespaceAdvice(program: string, read: (path: string) => string): string {
  const setting = (name: string): string => read(`/proc/sys/${name.replace('.', '/')}`).trim();
  if (setting('kernel.apparmor_restrict_unprivileged_userns') === '1') {
    const profile = `abi <abi/4.0>, profile bwrap ${program} flags=(unconfined) { userns, }`;
    return `AppArmor keeps it from making user namespaces, as on Ubuntu from 23.10. Allow it with \`echo '${profile}' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap\`.`;
  }
  if (setting('kernel.unprivileged_userns_clone') === '0') {
    return 'Allow user namespaces with `sudo sysctl kernel.unprivileged_userns_clone=1`.';
  }
  if (setting('user.max_user_namespaces') === '0') {
    return 'Allow user namespaces with `sudo sysctl user.max_user_namespaces=15000`.';
  }
  return 'It needs user namespaces and its own /proc, which a container usually denies. Run on the host, or use --sandbox podman or docker.';
}
