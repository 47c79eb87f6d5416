import { readAsset } from '../host/index.js';

export interface Cwe {
  /** As in `CWE-22`. */
  id: string;
  name: string;
  description: string;
  /** In MITRE's research view, the primary one first. */
  parents: string[];
  /** For a category, the weaknesses that it groups. */
  members: string[];
}

interface Catalog {
  version: string;
  views: Record<'top25' | 'owasp', number[]>;
  entries: Record<string, { name: string; description: string; parents?: number[]; members?: number[] }>;
}

let loaded: Catalog | undefined;

function catalog(): Catalog {
  loaded ??= JSON.parse(readAsset('cwe.json')) as Catalog;
  return loaded;
}

const idOf = (number: number | string): string => `CWE-${number}`;

/** `CWE-22` for `22`, `cwe 22` or `CWE-022`; nothing for text that is no CWE id. */
export function normalizeCweId(text: string): string | undefined {
  const number = text.trim().match(/^(?:cwe[-_ :\u2010-\u2015]?)?0*([1-9]\d*)$/i)?.[1];
  return number && idOf(number);
}

export function findCwe(text: string): Cwe | undefined {
  const id = normalizeCweId(text);
  const entry = id && catalog().entries[id.slice('CWE-'.length)];
  if (!id || !entry) return undefined;
  const { name, description, parents = [], members = [] } = entry;
  return { id, name, description, parents: parents.map(idOf), members: members.map(idOf) };
}

/** The weakness as a model is told it: its id, name and description. */
export function describeCwe(id: string): string {
  const entry = findCwe(id);
  return entry ? `${id}: ${entry.name} — ${entry.description}` : id;
}

/** `Path Traversal` for MITRE's long name that ends in it. */
export function shortCweName(id: string): string {
  const name = findCwe(id)?.name ?? id;
  return name.match(/\('(.+)'\)$/)?.[1] ?? name;
}

export function allCweIds(): string[] {
  return Object.keys(catalog().entries).map(idOf);
}

/** The 25 weaknesses of MITRE's 2023 list, or the ten categories of the OWASP Top Ten of 2021. */
export function cweView(name: keyof Catalog['views']): string[] {
  return catalog().views[name].map(idOf);
}

export function cweVersion(): string {
  return catalog().version;
}
