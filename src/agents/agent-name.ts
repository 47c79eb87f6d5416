/** A name holds no colon, so the `=` inside a command or a model id is never taken for one. */
const NAMED = /^(?<name>[^:=]*)=(?<spec>.*)$/s;

/** Parts `NAME=SPEC`. An agent that was given no name has only a spec. */
export function splitAgentName(agent: string): { name?: string; spec: string } {
  const { name, spec = agent } = NAMED.exec(agent)?.groups ?? {};
  return { name: name?.trim(), spec: spec.trim() };
}

/** What tables and charts call an agent. */
export function agentName(agent: string): string {
  return splitAgentName(agent).name || agent;
}

/** What an agent is, whatever it is called. */
export function withoutName(agent: string): string {
  return splitAgentName(agent).spec;
}
