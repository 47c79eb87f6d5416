/** The id of a track's first chapter has no number. */
export function chapterId(title: string, index: number): string {
  return index === 0 ? title.toLowerCase() : `${title.toLowerCase()}-${index + 1}`;
}

export function trialRoute(folder: { slug: string }, trialId: string): string {
  return `trial/${folder.slug}/${trialId}`;
}

/** A chapter's page, with a value chosen in each named column. */
export function filteredRoute(chapter: string, pageId: string, choices: Record<string, string>): string {
  return `${chapter}/${pageId}?${new URLSearchParams(choices)}`;
}
