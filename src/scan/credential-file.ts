import { basename } from 'node:path';
import { languageOf } from '../code/index.js';
import { fileList } from './file-list.js';

const SECRET_WORD = 'credentials?|secrets?|passwords?|service[-_]?account[^/]*|client_secret[^/]*';
const DATA_EXTENSION = 'json|ya?ml|toml|ini|txt|xml|properties|csv|cfg|conf';
/** As in `secrets`, `prod.secrets.json` and `credentials.prod.yml`. */
const SECRET_NAME = new RegExp(
  `^\\.?(${SECRET_WORD})$|(^|[._-])(${SECRET_WORD})(\\.\\w+)?\\.(${DATA_EXTENSION})$`,
  'i',
);
const SSH_KEY = /^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)/i;
const SECRET_FOLDER = /(^|\/)[._]?(secrets?|credentials?)\//i;

let isListed: ((path: string) => boolean) | undefined;

/** By name alone. A folder named for secrets may hold the source that handles them, which stays. */
export function isCredentialFile(path: string): boolean {
  isListed ??= fileList('credential-files');
  if (isListed(path)) return true;
  return (
    languageOf(path) === undefined &&
    (SECRET_FOLDER.test(path) || [SECRET_NAME, SSH_KEY].some((name) => name.test(basename(path))))
  );
}
