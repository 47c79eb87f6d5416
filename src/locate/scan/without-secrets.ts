import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import type { Tree } from '../locators/locator.js';

const SECRET_PATHS = [
  /(^|\/)\.(ssh|aws|gnupg|kube|docker|azure|gcloud)\//i,
  /(^|\/)(\.env(rc|[._-].*)?|\.dev\.vars|[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg)|\.yarnrc(\.yml)?|kubeconfig)$/i,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)[^/.]*$/i,
  /(^|\/)\.?(credentials?|secrets?|service[-_]?account[^/]*|client_secret[^/]*)(\.(json|ya?ml|toml|ini|txt|xml|properties))?$/i,
  /\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfvars|tfstate(\.backup)?)$/i,
];
/** With a body: code that only names the header is no secret. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----[\s\S]{0,200}?[A-Za-z0-9+/]{40}/;
const MAX_SHOWN_BYTES = 16 * 2 ** 20;

export function isKeyFile(path: string): boolean {
  return SECRET_PATHS.some((pattern) => pattern.test(path));
}

/**
 * Copies into `target` what a model may see, and resolves to the paths held back: files that hold a
 * private key, and files too large to be worth checking for one.
 */
export async function copyWithoutSecrets(
  { dir, files }: Pick<Tree, 'dir' | 'files'>,
  target: string,
): Promise<string[]> {
  const withheld = await pLimit(16).map(files, async ({ path, size }) => {
    const content = size > MAX_SHOWN_BYTES ? undefined : await readFile(join(dir, path));
    if (content === undefined || PRIVATE_KEY.test(content.toString('latin1'))) return [path];
    await mkdir(dirname(join(target, path)), { recursive: true });
    await writeFile(join(target, path), content);
    return [];
  });
  return withheld.flat();
}
