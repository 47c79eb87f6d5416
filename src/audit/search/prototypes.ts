import { TREE } from '../../ecosystems/index.js';

export interface Parameter {
  /** Without qualifiers and stars, such as `unsigned char`. */
  type: string;
  stars: number;
  isConstant: boolean;
  name: string;
}

export interface Prototype {
  name: string;
  result: Parameter;
  parameters: Parameter[];
}

const LINE_MARKER = /^# \d+ "(.*)".*$/m;
const ATTRIBUTE = /\b(__attribute__|__asm__|__declspec)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)/g;
const INNERMOST_BLOCK = /\{[^{}]*\}/g;
const DECLARATION = /^(?<result>[\w\s*]+?[\s*])(?<name>\w+)\s*\((?<parameters>[\w\s*,[\]]*)\)$/;
const QUALIFIER = /^(const|volatile|extern|register|struct|enum|_*restrict_*)$/;
const TYPE_WORD = /^(void|char|short|int|long|unsigned|signed|float|double|_Bool)$/;

/** The functions that the project's own headers declare, in the output of the C preprocessor. */
export function prototypesIn(preprocessed: string): Prototype[] {
  const parts = preprocessed.split(LINE_MARKER);
  const isOwn = (path: string = '<'): boolean => !/^[/<]/.test(path) || path.startsWith(`${TREE}/`);
  let text = parts
    .filter((_, at) => at % 2 === 0 && isOwn(parts[at - 1]))
    .join('')
    .replace(/^#.*$/gm, '')
    .replace(/"(\\.|[^"\\])*"/g, '')
    .replace(ATTRIBUTE, ' ');
  for (let earlier = ''; earlier !== text; ) [earlier, text] = [text, text.replace(INNERMOST_BLOCK, '@;')];
  const prototypes = text.split(';').flatMap((statement) => {
    const { result = '', name, parameters = '' } = DECLARATION.exec(statement.trim())?.groups ?? {};
    if (name === undefined || /\b(typedef|static)\b/.test(result)) return [];
    const listed = /^\s*(void)?\s*$/.test(parameters) ? [] : parameters.split(',');
    return { name, result: parameterOf(`${result} result`), parameters: listed.map(parameterOf) };
  });
  return [...new Map(prototypes.map((prototype) => [prototype.name, prototype])).values()];
}

function parameterOf(text: string): Parameter {
  const words = (text.replace(/\[.*\]/, '').match(/\w+/g) ?? []).filter((word) => !QUALIFIER.test(word));
  const isNamed = words.length > 1 && !TYPE_WORD.test(words.at(-1) ?? '');
  return {
    type: (isNamed ? words.slice(0, -1) : words).join(' '),
    stars: text.match(/[*[]/g)?.length ?? 0,
    isConstant: /\bconst\b[^*]*[*[]/.test(text),
    name: isNamed ? (words.at(-1) ?? '') : '',
  };
}
