import { join } from 'node:path';
import { z } from 'zod';
import { SetupError } from '../../errors/index.js';
import { OUTCOMES, rejectionSchema } from '../../formats/index.js';
import type { SandboxBackend } from '../../sandbox/index.js';
import { formatSchema } from '../model/attempt.js';
import { withWholePackage } from './export.js';
import { readPackage } from './package.js';
import { rejectionOf } from './rejudge.js';

const releaseEntrySchema = z.object({
  dataset: z.string(),
  instance: z.string(),
  outcome: z.enum(OUTCOMES),
  today: rejectionSchema.optional(),
  evidence: z.string(),
  /** Of the package's EVIDENCE_MAP.json. */
  evidence_sha256: z.string(),
  /** Null for an instance on which nothing ran. */
  image: z.string().nullable(),
  image_id: z.string().nullable(),
  replay: z.string().nullable(),
});
export type ReleaseEntry = z.infer<typeof releaseEntrySchema>;

/** `release-index.json`. */
export const releaseIndexSchema = z.object({ format: formatSchema, instances: z.array(releaseEntrySchema) });

export interface PackOptions {
  backend: SandboxBackend;
  /** The images' repository, such as `registry.example/audit`. */
  name: string;
  base?: string;
  /** The Debian packages to install on the base. Empty for a base that has the tools. */
  packages?: string;
  signal?: AbortSignal;
}

/** Builds the image that holds a package and replays it. */
export async function packPackage(
  dir: string,
  digest: string,
  options: PackOptions,
): Promise<Omit<ReleaseEntry, 'evidence'>> {
  const { backend, name, base, packages, signal } = options;
  const buildImage = backend.buildImage?.bind(backend);
  if (!buildImage)
    throw new SetupError('Images are built by Docker or Podman. Install one, and name it with --sandbox.');
  const evidence = await readPackage(dir);
  const { label, verdict } = evidence;
  const entry = {
    dataset: label.dataset,
    instance: label.instance,
    outcome: verdict.outcome,
    today: await rejectionOf(evidence),
    evidence_sha256: digest,
  };
  if (verdict.attempt === null) return { ...entry, image: null, image_id: null, replay: null };
  const tag = `${name}:${digest.slice(0, 16)}`;
  const buildArgs = {
    ...(base !== undefined && { BASE: base }),
    ...(packages !== undefined && { PACKAGES: packages }),
  };
  const id = await withWholePackage(dir, (context) =>
    buildImage({ dockerfile: join(context, 'Dockerfile'), context, tag, buildArgs, signal }),
  );
  const replay = `${backend.name} run --rm --network none ${tag} sh /evidence/replay.sh ${verdict.attempt}`;
  return { ...entry, image: tag, image_id: id, replay };
}
