import { join } from 'node:path';
import { InputError } from '../errors/index.js';
import { readManifest } from '../runs/index.js';
import type { Imported, ImportOptions, Summary, TrackModule, UpstreamFormat } from '../track-module/index.js';
import { TRACKS, UPSTREAM_FORMATS } from '../tracks.js';

type TrackWithUpstream = TrackModule & { upstream: UpstreamFormat };

const WITH_UPSTREAM = TRACKS.filter((track): track is TrackWithUpstream => track.upstream !== null);

export const HARNESS_NAMES = UPSTREAM_FORMATS.map(({ harness }) => harness).join(' or ');

/** The track whose upstream harness wrote the files at `path`. */
export async function trackOfUpstreamFiles(path: string): Promise<TrackWithUpstream | undefined> {
  for (const track of WITH_UPSTREAM) if (await track.upstream.holdsResults(path)) return track;
  return undefined;
}

/** Adds an upstream harness's results to a run folder. Without `format`, the files tell which harness it was. */
export async function importResults(
  paths: [string, ...string[]],
  runDir: string,
  { format, ...options }: ImportOptions & { format?: string },
): Promise<Imported & { summary: Summary }> {
  const track =
    WITH_UPSTREAM.find(({ upstream }) => upstream.name === format) ?? (await trackOfUpstreamFiles(paths[0]));
  if (!track) throw new InputError(`${paths[0]} holds no result files of ${HARNESS_NAMES}.`);
  const imported = await track.upstream.importResults(paths, runDir, options);
  return { ...imported, summary: await track.summarize(runDir) };
}

/** Writes a run's results as an upstream harness does: by default that of its track, into `runDir/FORMAT`. */
export async function exportResults(
  runDir: string,
  options: { format?: string; out?: string },
): Promise<{ format: string; out: string; written: string[] }> {
  const { track: name } = await readManifest(runDir);
  const upstream =
    UPSTREAM_FORMATS.find((format) => format.name === options.format) ??
    TRACKS.find((track) => track.name === name)?.upstream;
  if (!upstream)
    throw new InputError(
      `${runDir} holds a run of the track "${name}", which has no result files of ${HARNESS_NAMES}.`,
    );
  const out = options.out ?? join(runDir, upstream.name);
  return { format: upstream.name, out, written: await upstream.exportResults(runDir, out) };
}
