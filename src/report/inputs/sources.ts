import type { Folder } from '../../document/index.js';
import type { TrackReport } from '../../track-module/index.js';
import { AWAITED, recognizeOwn, trackOf } from './folders.js';

/** What a folder held at one moment, with the part of its track that can report on it. */
export interface Source {
  folder: Folder;
  content: unknown;
  report: TrackReport;
}

/** Each call of the result gives what the folder holds now. `content` stays the same object until that changes. */
async function followFolder(folder: Folder): Promise<() => Promise<Source>> {
  const report = await trackOf(folder).loadReport();
  const read = report.follow(folder);
  return async () => ({ folder, content: await read(), report });
}

/** As `followFolder`, for a folder that may still be awaited. Until its run begins, each call gives nothing. */
export function followOnceBegun(folder: Folder): () => Promise<Source | undefined> {
  let read: (() => Promise<Source>) | undefined;
  return async () => {
    if (!read) {
      const found = folder.track === AWAITED ? await recognizeOwn(folder.path) : folder;
      read = found && (await followFolder({ ...folder, ...found }));
    }
    return read?.();
  };
}

export function readSources(folders: readonly Folder[]): Promise<Source[]> {
  return Promise.all(
    folders.map(async (folder) => {
      const report = await trackOf(folder).loadReport();
      return { folder, content: await (report.readOnce?.(folder) ?? report.follow(folder)()), report };
    }),
  );
}
