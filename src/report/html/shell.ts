import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fillTemplate, packagePath, packageVersion, readAsset } from '../../host/index.js';
import { html } from './html.js';
import { messageHtml } from './page-html.js';
import type { Site } from './site.js';

/** Each stands alone, as nothing bundles them. The router comes last, because the others listen to it. */
const SCRIPTS = ['tables', 'theme', 'place', 'router'];

const ELSEWHERE = 'The folder that the link names has no such page here. These folders have that trial:';
const UNREACHABLE = 'Start “vulntrial view” again on the same port, and this page will load by itself.';

interface Shell {
  title: string;
  site: Site;
  /** Of the server's data. Left out, the page holds its own pages and may make no request. */
  version?: number;
  /** What a route with no page shows. */
  missing: string;
  /** Markup. */
  packs?: string;
}

export async function shellHtml({ title, site, version, missing, packs = '' }: Shell): Promise<string> {
  const style = ['page', 'tables', 'trial'].map((name) => readAsset(`report/${name}.css`)).join('');
  const scripts = SCRIPTS.map((name) => readFileSync(packagePath(`dist/report/browser/${name}.js`), 'utf8'));
  const policy = [
    "default-src 'none'",
    `script-src ${scripts.map(hashSource).join(' ')}`,
    `style-src ${hashSource(style)}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    ...(version === undefined ? [] : ["connect-src 'self'"]),
  ];
  const { home } = site;
  return fillTemplate('report/page.template', {
    policy: policy.join('; '),
    title: html`${title}`.markup,
    style,
    home,
    version: String(version ?? ''),
    navigation: site.navigation,
    main: (await site.render(home)) ?? '',
    missing: messageHtml('No such page', missing).markup,
    elsewhere: messageHtml('Choose a folder', ELSEWHERE).markup,
    unreachable: messageHtml('The server has stopped', UNREACHABLE).markup,
    product: `vulntrial ${packageVersion()}`,
    packs,
    scripts: scripts.map((script) => `<script type="module">${script}</script>`).join('\n'),
  });
}

/** A browser hashes the text after it has made all line ends alike. */
function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('base64')}'`;
}
