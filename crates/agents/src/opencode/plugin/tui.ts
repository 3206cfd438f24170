// The half of the plugin that runs in opencode's interface. It makes the host's calls, because
// only this half knows which conversation is on the screen and can put one there.

import { open } from "./link.ts";

type Method = (parameters: object) => Promise<{ data?: unknown; error?: unknown }>;

interface Api {
  client: Record<string, Record<string, Method> | undefined>;
  route: {
    current: { name: string; params?: { sessionID?: string } };
    navigate(name: "session", params: { sessionID: string }): void;
  };
}

interface Session {
  id: string;
  parentID?: string;
}

interface Call {
  /** Comes back with the result. */
  purpose: unknown;
  /** A method of opencode's client, such as `session.abort`, or else `show`. */
  method: string;
  parameters: { sessionID?: string; title?: string };
}

async function call(api: Api, method: string, parameters: object): Promise<unknown> {
  const [group = "", name = ""] = method.split(".");
  const result = await api.client[group]?.[name]?.(parameters);
  if (!result) throw new Error(`its client has no ${method}`);
  if (result.error) throw new Error(JSON.stringify(result.error));
  return result.data;
}

/** Shows the given conversation, else keeps the one on the screen, else opens a new one. */
async function show(api: Api, wanted: Call["parameters"]): Promise<Session> {
  const shown = api.route.current.params?.sessionID;
  const find = async (sessionID: string): Promise<Session> => {
    const session = (await call(api, "session.get", { sessionID })) as Session;
    return session.parentID ? find(session.parentID) : session;
  };
  if (shown && !wanted.sessionID) return find(shown);
  const session = wanted.sessionID
    ? await find(wanted.sessionID)
    : ((await call(api, "session.create", wanted)) as Session);
  api.route.navigate("session", { sessionID: session.id });
  return session;
}

export default {
  id: "paneteam",
  tui: async (api: Api) => {
    const host = open<Call>(({ purpose, method, parameters }) => {
      (method === "show" ? show(api, parameters) : call(api, method, parameters)).then(
        (data) => host.tell({ kind: "result", purpose, data }),
        (error) => host.tell({ kind: "result", purpose, error: String(error) }),
      );
    });
    host.tell({ kind: "tui" });
  },
};
