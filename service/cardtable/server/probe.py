"""Whether `Connection`, which uses uvicorn's internals, works on the installed uvicorn."""

import asyncio
import socket
from contextlib import closing
from typing import Any

import uvicorn
from fastapi import Response

from cardtable.errors import Refused

_PATIENCE_SECONDS = 10


async def try_connection() -> None:
    """Sends a good request and an oversized one through it. Raises whatever shows that it does not fit."""
    from uvicorn.server import ServerState

    from cardtable.server.connection import MOST_HEAD_BYTES, Connection

    def refuse(refused: Refused) -> Response:
        return Response(b"refused.", 431)

    config = uvicorn.Config(Response(b"served."), interface="asgi3", log_config=None, access_log=False)
    state: dict[str, Any] = {"config": config, "server_state": ServerState(), "app_state": {}}
    connection = Connection(**state, most_connections=1, refuse=refuse)
    near, far = socket.socketpair()
    transport, _ = await asyncio.get_running_loop().connect_accepted_socket(lambda: connection, far)
    reader, writer = await asyncio.open_connection(sock=near)
    with closing(transport), closing(writer):
        async with asyncio.timeout(_PATIENCE_SECONDS):
            writer.write(b"POST / HTTP/1.1\r\nhost: here\r\ncontent-length: 2\r\n\r\n{}")
            await reader.readuntil(b"served.")
            for each in state["server_state"].connections:
                each.refuse_if_late()
            writer.write(b"GET /" + b"x" * MOST_HEAD_BYTES)
            await reader.readuntil(b"refused.")
