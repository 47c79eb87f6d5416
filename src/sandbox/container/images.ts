import { errorMessage, SetupError } from '../../errors/index.js';
import { packagePath, programOutput, readAsset, runProgram, sha256 } from '../../host/index.js';
import type { ImageRequest } from '../sandbox.js';
import type { Engine } from './engine.js';

const CONTAINERFILE = 'sandbox/Containerfile';

/** `dockerfile` is a path. Resolves to the image's id. */
export async function buildImage({ program }: Engine, request: ImageRequest): Promise<string> {
  const { dockerfile, context, tag, buildArgs = {}, signal } = request;
  const options = Object.entries(buildArgs).map(([name, value]) => `--build-arg=${name}=${value}`);
  const build = ['build', '--force-rm', `--file=${dockerfile}`, `--tag=${tag}`, ...options, '--', context];
  const { exitCode, stdout, stderr } = await runProgram(program, build, { signal });
  if (exitCode !== 0) {
    // Podman prints the failing step's output on one stream and its own verdict on the other.
    const lastLines = [stdout.toString(), stderr].flatMap((text) => text.trim().split('\n').slice(-15));
    throw new Error(`${dockerfile} did not build:\n${lastLines.join('\n').trim()}`);
  }
  return (await programOutput(program, ['image', 'inspect', '--format={{.Id}}', '--', tag])).trim();
}

/** Makes sure, once for each image, that it is here: a named one is pulled, the default one built. */
export function imageProvider(engine: Engine): (image?: string) => Promise<string> {
  const provided = new Map<string | undefined, Promise<string>>();
  return (image) => {
    const ready = provided.get(image) ?? provideImage(engine, image);
    provided.set(image, ready);
    ready.catch(() => provided.delete(image));
    return ready;
  };
}

async function provideImage(engine: Engine, named?: string): Promise<string> {
  const tag = named ?? `localhost/vulntrial-sandbox:${sha256(readAsset(CONTAINERFILE)).slice(0, 12)}`;
  if ((await runProgram(engine.program, ['image', 'inspect', '--', tag])).exitCode === 0) return tag;
  try {
    const dockerfile = packagePath('assets', CONTAINERFILE);
    if (named) await programOutput(engine.program, ['pull', '--', named]);
    else await buildImage(engine, { dockerfile, context: packagePath('assets/sandbox'), tag });
    return tag;
  } catch (cause) {
    throw new SetupError(
      `${engine.name} does not have the image ${tag} and could not get it. Name another with --image. ${errorMessage(cause)}`,
      { cause },
    );
  }
}
