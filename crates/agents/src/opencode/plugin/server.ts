// The half of the plugin that runs in opencode's server: it adds the team to the configuration,
// passes events on, and puts each tool call to the host first.

import { open } from "./link.ts";
import { asks, chain, type Rules, tighten } from "./permissions.ts";

interface Setup {
  /** The entry of the `team` MCP server. */
  team: object;
  /** The file that holds the brief. */
  brief: string;
  /** What is always allowed. */
  granted: Rules;
  /** The tools that must ask, by the start of their names. */
  gated: string[];
}

interface Config {
  mcp?: Record<string, object>;
  instructions?: string[];
  permission?: Rules;
  agent?: Record<string, { permission?: Rules }>;
}

const FOLLOWED = /^(session\.|permission\.|question\.|message\.(part\.)?updated)/;

function configure(config: Config, setup: Setup): void {
  const servers = Object.keys(config.mcp ?? {}).map((name) => `${name.replace(/[^\w-]/g, "_")}_`);
  const gated = setup.gated.length > 0 ? [...setup.gated, ...servers] : [];
  config.mcp = { ...config.mcp, team: setup.team };
  config.instructions = [...(config.instructions ?? []), setup.brief];
  config.permission = chain(asks(gated), tighten(config.permission, gated), setup.granted);
  config.agent ??= {};
  if (gated.includes("edit")) {
    // A global rule outranks the built-in ones that keep these two from editing.
    for (const name of ["plan", "explore"]) {
      const own = config.agent[name];
      config.agent[name] = { ...own, permission: chain({ "edit*": "deny" }, own?.permission ?? {}) };
    }
  }
  for (const agent of Object.values(config.agent)) {
    agent.permission = chain(tighten(agent.permission, gated), setup.granted);
  }
}

export default async ({ directory }: { directory: string }) => {
  const host = open();
  const setup = await host.ask<Setup>({ kind: "server" });
  // An opencode that the member itself starts inherits the plugin, but is not the member.
  if (!setup) return {};
  return {
    config: async (config: Config) => configure(config, setup),
    event: async ({ event }: { event: { type: string; properties: object } }) => {
      if (FOLLOWED.test(event.type)) host.tell({ kind: "event", ...event });
    },
    "chat.message": async (_: object, said: { message: object; parts: object[] }) => {
      host.tell({ kind: "event", type: "chat.message", properties: said });
    },
    "tool.execute.before": async ({ tool }: { tool: string }, { args }: { args: unknown }) => {
      const verdict = await host.ask<{ refusal?: string }>({ kind: "guard", tool, args, directory });
      if (!verdict) throw new Error("The team has stopped.");
      if (verdict.refusal) throw new Error(verdict.refusal);
    },
  };
};
