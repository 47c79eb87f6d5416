import { InputError } from '../errors/index.js';

const SECRET_NAME = /_(KEY|TOKEN|SECRET|PASSWORD)$|^AWS_BEARER_TOKEN_/;
const SHORTEST_KEY = 16;
/** `NAME=value` or `--api-key value`, where the value is no path and no variable. */
const WRITTEN_KEY = new RegExp(
  `(?<name>[\\w-]*[_-](?:api[_-]?key|token|secret|password))[= ]["']?(?=[\\w-]*\\d)\\w[\\w-]{${SHORTEST_KEY - 1},}(?![\\w./-])`,
  'i',
);
const URL_PASSWORD = /:\/\/[^\s/:@]*:[^\s/@$]+@/;

/** The variables of this process that are named as secrets are, with their values. */
export function secretVariables(): [name: string, value: string][] {
  return Object.entries(process.env).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) ? [[name, value]] : [],
  );
}

/** A command's text is its agent's name in every result and report, so a key in it would be published. */
export function refuseKeyIn(command: string): void {
  const [variable] =
    secretVariables().find(([, value]) => value.length >= SHORTEST_KEY && command.includes(value)) ?? [];
  const name = variable ?? command.match(WRITTEN_KEY)?.groups?.name;
  if (name === undefined && !URL_PASSWORD.test(command)) return;
  throw new InputError(
    `An agent's command holds the value of ${name ?? "a URL's password"}, and its text is stored as the agent's name. Export the value, and name its variable inside single quotes, as in 'command:my-agent --key "$MY_KEY"'.`,
  );
}
