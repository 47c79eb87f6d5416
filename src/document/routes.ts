export function trialRoute(folder: { slug: string }, trialId: string): string {
  return `trial/${folder.slug}/${trialId}`;
}

/** A chapter's page, with a value chosen in each named column. */
export function filteredRoute(chapterId: string, pageId: string, choices: Record<string, string>): string {
  return `${chapterId}/${pageId}?${new URLSearchParams(choices)}`;
}
