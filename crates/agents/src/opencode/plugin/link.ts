// The line to this member's host: one JSON object a line, each way.

import { connect } from "node:net";
import { createInterface } from "node:readline";

export interface Link {
  tell(message: object): void;
  /** Resolves to the host's reply, or to `undefined` once the host is gone. */
  ask<Reply>(message: object): Promise<Reply | undefined>;
}

/** Connects to the host. `obey` gets every line that is not a reply. */
export function open<Order>(obey: (order: Order) => void = () => {}): Link {
  const socket = connect(process.env.PANETEAM_PLUGIN_SOCKET ?? "");
  const waiting = new Map<number, (reply: never) => void>();
  let asked = 0;

  // Half a surrogate pair, as in text that was cut short, is not JSON that the host can read.
  const whole = (_: string, value: unknown) =>
    typeof value === "string" ? value.toWellFormed() : value;
  const tell = (message: object) => {
    if (!socket.destroyed) socket.write(`${JSON.stringify(message, whole)}\n`);
  };
  socket.unref();
  socket.on("close", () => {
    for (const resolve of waiting.values()) resolve(undefined as never);
  });
  socket.on("error", () => socket.destroy());
  createInterface({ input: socket })
    .on("error", () => socket.destroy())
    .on("line", (line) => {
      const message = JSON.parse(line);
      if (message.replyTo === undefined) return obey(message);
      waiting.get(message.replyTo)?.(message as never);
      waiting.delete(message.replyTo);
    });

  return {
    tell,
    ask: (message) =>
      new Promise((resolve) => {
        if (socket.destroyed) return resolve(undefined);
        waiting.set(++asked, resolve);
        tell({ ...message, id: asked });
      }),
  };
}
