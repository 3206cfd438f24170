"""Plays iTerm2 for the real `it2`, showing its tabs and panes in a tmux server.

Usage: stand_in.py TMUX_SOCKET LOG

The server must have one session, which is the iTerm2 window; its windows are the tabs. Each
request that changes something is appended to LOG as a line of JSON. Prints "ready" once it listens.
"""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from iterm2 import api_pb2 as api
from websockets.asyncio.server import ServerConnection, unix_serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.typing import Subprotocol

API_SOCKET = Path.home() / "Library/Application Support/iTerm2/private/socket"
WINDOW = "pty-window"

# A session's id ends in the number of its tmux pane, so that tests can go from one to the other.
ID_PREFIX = "ABCDEF00-0000-4000-8000-"

Asked = api.ClientOriginatedMessage
Answer = api.ServerOriginatedMessage


@dataclass(frozen=True)
class Pane:
    """One tmux pane, seen as an iTerm2 session."""

    target: str
    tab: str
    cols: int
    rows: int
    tty: str
    active_in_tab: bool
    tab_selected: bool

    @property
    def session(self) -> str:
        return f"{ID_PREFIX}{self.target[1:]:0>12}"


class Iterm2:
    """Answers the requests that `it2` makes. An empty answer means success."""

    def __init__(self, socket: str, log: Path) -> None:
        self.socket = socket
        self.log = log

    def tmux(self, *args: str) -> str:
        command = ["tmux", "-u", "-S", self.socket, *args]
        return subprocess.run(command, text=True, capture_output=True, check=False).stdout

    def panes(self) -> list[Pane]:
        fields = "pane_id window_id pane_width pane_height pane_tty pane_active window_active"
        listed = self.tmux("list-panes", "-a", "-F", " ".join(f"#{{{f}}}" for f in fields.split()))
        return [
            Pane(target, tab[1:], int(cols), int(rows), tty, active == "1", selected == "1")
            for target, tab, cols, rows, tty, active, selected in map(str.split, listed.splitlines())
        ]

    def find(self, session: str) -> Pane | None:
        return next((pane for pane in self.panes() if pane.session == session), None)

    def open_shell(self, *command: str) -> Pane | None:
        shell = ["env", "-u", "TMUX", "-u", "TMUX_PANE", os.environ["SHELL"]]
        target = self.tmux(*command, "-P", "-F", "#{pane_id}", *shell).strip()
        return next((pane for pane in self.panes() if pane.target == target), None)

    def record(self, action: str, pane: Pane, text: str = "") -> None:
        with self.log.open("a", encoding="utf-8") as log:
            print(json.dumps({"action": action, "session": pane.session, "text": text}), file=log)

    def list_sessions(self, _: Asked, answer: Answer) -> None:
        window = answer.list_sessions_response.windows.add(window_id=WINDOW)
        panes = self.panes()
        for tab_id in dict.fromkeys(pane.tab for pane in panes):
            tab = window.tabs.add(tab_id=tab_id)
            for pane in (pane for pane in panes if pane.tab == tab_id):
                session = tab.root.links.add().session
                session.unique_identifier = pane.session
                session.grid_size.width, session.grid_size.height = pane.cols, pane.rows

    def focus(self, _: Asked, answer: Answer) -> None:
        notices = answer.focus_response.notifications
        window = notices.add().window
        window.window_id = WINDOW
        window.window_status = window.TERMINAL_WINDOW_BECAME_KEY
        for pane in self.panes():
            if pane.active_in_tab:
                notices.add(session=pane.session)
                if pane.tab_selected:
                    notices.add(selected_tab=pane.tab)

    def split_pane(self, asked: Asked, answer: Answer) -> None:
        request, response = asked.split_pane_request, answer.split_pane_response
        response.status = response.CANNOT_SPLIT
        if parent := self.find(request.session):
            side = "-h" if request.split_direction == request.VERTICAL else "-v"
            # As in iTerm2, the new pane takes the keyboard only from the pane that it splits.
            keep_focus = [] if parent.active_in_tab else ["-d"]
            if made := self.open_shell("split-window", side, *keep_focus, "-t", parent.target):
                self.record("split", parent)
                response.status = response.OK
                response.session_id.append(made.session)

    def create_tab(self, _: Asked, answer: Answer) -> None:
        if made := self.open_shell("new-window"):
            self.record("tab", made)
            response = answer.create_tab_response
            response.window_id, response.session_id = WINDOW, made.session
            response.tab_id = int(made.tab)

    def send_text(self, asked: Asked, _: Answer) -> None:
        text = asked.send_text_request.text
        if pane := self.find(asked.send_text_request.session):
            self.record("type", pane, text)
            self.tmux("send-keys", "-t", pane.target, "-H", *text.encode().hex(" ").split())

    def close(self, asked: Asked, answer: Answer) -> None:
        response = answer.close_response
        for pane in map(self.find, asked.close_request.sessions.session_ids):
            response.statuses.append(response.OK if pane else response.NOT_FOUND)
            if pane:
                self.record("close", pane)
                self.tmux("kill-pane", "-t", pane.target)

    def activate(self, asked: Asked, _: Answer) -> None:
        if pane := self.find(asked.activate_request.session_id):
            self.record("focus", pane)
            self.tmux("select-window", "-t", pane.target, ";", "select-pane", "-t", pane.target)

    def variable(self, asked: Asked, answer: Answer) -> None:
        pane = self.find(asked.variable_request.session_id)
        known = {"id": pane.session, "session.tty": pane.tty} if pane else {}
        values = (json.dumps(known.get(name)) for name in asked.variable_request.get)
        answer.variable_response.values.extend(values)

    def get_buffer(self, asked: Asked, answer: Answer) -> None:
        if pane := self.find(asked.get_buffer_request.session):
            for line in self.tmux("capture-pane", "-p", "-t", pane.target).splitlines():
                row = answer.get_buffer_response.contents.add(text=line)
                row.code_points_per_cell.add(num_code_points=1, repeats=len(line))

    def respond(self, asked: Asked) -> Answer:
        name = str(asked.WhichOneof("submessage")).removesuffix("_request")
        answer = Answer(id=asked.id)
        getattr(answer, f"{name}_response").SetInParent()
        if name not in {"notification", "get_broadcast_domains"}:
            handle: Callable[[Asked, Answer], None] = getattr(self, name)
            handle(asked, answer)
        return answer

    async def converse(self, connection: ServerConnection) -> None:
        # `it2` exits without a closing handshake.
        with contextlib.suppress(ConnectionClosed):
            while True:
                asked = Asked.FromString(await connection.recv(decode=False))
                await connection.send(self.respond(asked).SerializeToString())


def announce_version(_connection: ServerConnection, _request: Request, response: Response) -> None:
    response.headers["X-iTerm2-Protocol-Version"] = "1.17"


async def main(socket: str, log: str) -> None:
    API_SOCKET.parent.mkdir(parents=True, exist_ok=True)
    async with unix_serve(
        Iterm2(socket, Path(log)).converse,
        str(API_SOCKET),
        subprotocols=[Subprotocol("api.iterm2.com")],
        process_response=announce_version,
    ) as server:
        print("ready", flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
