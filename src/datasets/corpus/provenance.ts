import { languageOf } from '../../code/index.js';

/** Web front ends whose repositories are cloned from another address. */
const CLONE_ADDRESSES: [RegExp, string][] = [
  [/^https?:\/\/(git\.savannah\.(?:non)?gnu\.org)\/(?:cgit|gitweb)\//, 'https://$1/git/'],
  [/^https?:\/\/cgit\.freedesktop\.org\//, 'https://anongit.freedesktop.org/git/'],
  [/^https?:\/\/git\.postgresql\.org\/gitweb\//, 'https://git.postgresql.org/git/'],
  [/\/gitweb\//, '/'],
];

/** The repository behind a link to a commit on GitHub, GitLab, Gitiles, cgit or gitweb. */
export function repositoryOf(link: string): string | undefined {
  const gitweb = link.match(/^(https?:\/\/[^?]*?)\/?(?:(?:cgi-bin\/)?gitweb\.cgi)?\?(?:.*[;&])?p=([^;&]+)/);
  const page = link.match(/^(https?:\/\/[^/]+\/[^?#]+?)\/(?:-\/)?(?:commits?|commitdiff|pull|\+)(?:[/?]|$)/);
  const address = gitweb ? `${gitweb[1]}/${gitweb[2]}` : page?.[1];
  return address && CLONE_ADDRESSES.reduce((url, [from, to]) => url.replace(from, to), address);
}

/** BigVul names no file for cgit and gitweb commits, but its link to the old revision does. */
export function fileOf(link: string): string | undefined {
  return link.match(/\/tree\/([^?#]+)\?id=/)?.[1] ?? link.match(/[?;&]f=([^;&]+)/)?.[1];
}

/** BigVul says C for most C++ files, so the extension decides, except for a header of either language. */
export function languageFor(file: string | undefined, stated: string | undefined): string | undefined {
  const named = stated?.toLowerCase().replace('++', 'pp');
  if (file?.endsWith('.h') && named === 'cpp') return named;
  return (file && languageOf(file)) || named;
}
