import { errorMessage, SetupError } from '../../errors/index.js';
import { packagePath, programOutput, readAsset, redact, runProgram, sha256 } from '../../host/index.js';
import { withoutTokens } from '../host-access/tokens.js';
import type { HiddenPackages, ImageRequest } from '../sandbox.js';
import type { Engine } from './engine.js';
import { PROXY_VARIABLES, proxyVariables } from './proxies.js';

const CONTAINERFILE = 'sandbox/Containerfile';
const DEFAULT_IMAGE = 'localhost/vulntrial-sandbox';

/** Where the default image has packages. Another image's are its author's choice, and a task may need them. */
export function packageFoldersOf(image: string, { named = [], buildSources }: HiddenPackages): string[] {
  if (!image.startsWith(`${DEFAULT_IMAGE}:`)) return [];
  const always = ['/usr/lib/python3/dist-packages', '/usr/share/python-wheels', '/usr/share/doc'];
  if (buildSources) return [...always, '/usr/share/nodejs', '/usr/include', '/usr/share/go-1.24'];
  // Debian's Node and npm consist of the other packages in this folder.
  return [...always, ...named.map((name) => `/usr/share/nodejs/${name}`)];
}

/**
 * Resolves to the image's id. A task's Dockerfile is set-up too, so unless `withTokens` it gets the
 * proxies without their passwords.
 */
export async function buildImage(
  engine: Engine,
  request: ImageRequest,
  withTokens: boolean,
): Promise<string> {
  const { program } = engine;
  const { dockerfile, context, tag, signal } = request;
  const proxies = proxyVariables(process.env);
  const addresses = PROXY_VARIABLES.map((name) => [name, withoutTokens(proxies[name] ?? '')]);
  const buildArgs = { ...Object.fromEntries(withTokens ? [] : addresses), ...request.buildArgs };
  const options = Object.entries(buildArgs).map(([name, value]) => `--build-arg=${name}=${value}`);
  if (!withTokens && engine.name === 'podman') options.push('--http-proxy=false');
  const build = ['build', '--force-rm', `--file=${dockerfile}`, `--tag=${tag}`, ...options, '--', context];
  const { exitCode, stdout, stderr } = await runProgram(program, build, { signal });
  if (exitCode !== 0) {
    // Podman prints the failing step's output on one stream and its own verdict on the other.
    const lastLines = [stdout.toString(), stderr].flatMap((text) => text.trim().split('\n').slice(-15));
    throw new Error(`${dockerfile} did not build:\n${redact(lastLines.join('\n').trim())}`);
  }
  return (await programOutput(program, ['image', 'inspect', '--format={{.Id}}', '--', tag])).trim();
}

/** Makes sure that an image is here: a named one is pulled, the default one built. */
export async function provideImage(engine: Engine, named?: string): Promise<string> {
  const tag = named ?? `${DEFAULT_IMAGE}:${sha256(readAsset(CONTAINERFILE)).slice(0, 12)}`;
  if ((await runProgram(engine.program, ['image', 'inspect', '--', tag])).exitCode === 0) return tag;
  try {
    const dockerfile = packagePath('assets', CONTAINERFILE);
    if (named) await programOutput(engine.program, ['pull', '--', named]);
    else await buildImage(engine, { dockerfile, context: packagePath('assets/sandbox'), tag }, true);
    return tag;
  } catch (cause) {
    throw new SetupError(
      `${engine.name} does not have the image ${tag} and could not get it. Name another with --image. ${errorMessage(cause)}`,
      { cause },
    );
  }
}
