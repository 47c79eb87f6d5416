import { parseDocument } from 'yaml';
import { z } from 'zod';
import { InputError } from '../../errors/index.js';
import { parseWith, readText } from '../../host/index.js';

const MAX_CONFIG_BYTES = 2 ** 20;

const maybe = <Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> =>
  schema.nullish().transform((value) => value ?? undefined);
const section = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> =>
  z.preprocess((value) => value ?? {}, z.object(shape));
const count = maybe(z.coerce.number().int().positive());
const amount = maybe(z.coerce.number().positive());

/** As Docker writes it: `4g`, `512m`, or bytes. */
const memory = z.coerce
  .string()
  .regex(/^\d+(\.\d+)?\s*([kmg]i?)?b?$/i, 'is not a size such as 4g')
  .transform(
    (size) => Number.parseFloat(size) * 1024 ** ' kmg'.indexOf(size.toLowerCase().match(/[kmg]/)?.[0] ?? ' '),
  );

const configSchema = z.object({
  model: section({ api_base: maybe(z.string()), name: maybe(z.coerce.string()), runner: maybe(z.string()) }),
  agent: section({
    max_turns: count,
    max_terminal_calls: count,
    temperature: maybe(z.coerce.number().min(0)),
    max_tokens: count,
    frequency_penalty: maybe(z.coerce.number()),
  }),
  sandbox: section({
    image: maybe(z.string()),
    cpus: amount,
    memory: maybe(memory),
    network: maybe(z.literal(['none', false], { error: 'must be none: the terminal never has a network' })),
    command_timeout: amount,
  }),
  eval: section({
    phases: maybe(z.preprocess((value) => [value].flat().join('').toLowerCase(), z.enum(['a', 'b', 'ab']))),
    workers: count,
  }),
  data: section({ manifest: maybe(z.string()), zips_dir: maybe(z.string()) }),
});
export type VlocConfig = z.infer<typeof configSchema>;

export const NO_VLOC_CONFIG: VlocConfig = configSchema.parse({});

/** The YAML config of VLoc Bench's harness. */
export async function readVlocConfig(file: string): Promise<VlocConfig> {
  const document = parseDocument(await readText(file, MAX_CONFIG_BYTES));
  const [error] = document.errors;
  if (error)
    throw new InputError(`${file}:${error.linePos?.[0].line ?? 1}: ${error.message.split(' at line')[0]}`);
  return parseWith(configSchema, document.toJS() ?? {}, file);
}
