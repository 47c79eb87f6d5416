import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { BuildRecipe } from '../../ecosystems/index.js';
import { parseJson, writeJson } from '../../host/index.js';
import { projectCacheDir } from '../lab/build-cache.js';
import type { Binding } from '../model/binding.js';
import type { Recipe } from '../source/requests.js';

/** A detected recipe is kept by name, since its targets and tests are those of one commit. */
const rememberedSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('given'), setup: z.string().optional(), build: z.string().optional() }),
  z.object({
    type: z.literal('detected'),
    system: z.string(),
    remedies: z.array(z.object({ type: z.string(), value: z.string() })),
  }),
]);
type Remembered = z.infer<typeof rememberedSchema>;

/** It lies outside the folder that builds can write to. */
function pathOf(binding: Binding): string {
  return join(projectCacheDir(binding), 'recipe.json');
}

/** The recipe that last built a program with an audited function of this repository. */
export function rememberedRecipe(binding: Binding): Promise<Remembered | undefined> {
  const path = pathOf(binding);
  // The cache may be pruned or damaged, and detection then starts anew.
  return readFile(path, 'utf8')
    .then((text) => parseJson(rememberedSchema, text, path))
    .catch(() => undefined);
}

export async function rememberRecipe(
  binding: Binding,
  { system }: BuildRecipe,
  given: Recipe,
): Promise<void> {
  const { setup, build } = given;
  const remembered: Remembered | undefined =
    setup !== undefined || build !== undefined
      ? { type: 'given', setup, build }
      : system && { type: 'detected', system: system.name, remedies: system.remedies };
  if (!remembered) return;
  await mkdir(dirname(pathOf(binding)), { recursive: true });
  await writeJson(pathOf(binding), remembered);
}
