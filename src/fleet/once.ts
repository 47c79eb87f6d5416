/** Does the work for each name once, and keeps the last `kept` results. A failure is tried again. */
export function onceEach<Result>(
  kept: number = Number.POSITIVE_INFINITY,
): (name: string, work: () => Promise<Result>) => Promise<Result> {
  const results = new Map<string, Promise<Result>>();
  return (name, work) => {
    const known = results.get(name);
    if (known) return known;
    const result = work();
    results.set(name, result);
    result.catch(() => results.delete(name));
    if (results.size > kept) results.delete(results.keys().next().value as string);
    return result;
  };
}
