"""Sends the start-up probe without requests, which takes longer to import than the rest of start.

Only for plain, direct HTTP. Any trouble is left for the transport to meet again and explain.
"""

from contextlib import closing
from http.client import HTTPConnection, HTTPException

from ..deadline import Deadline
from .replies import MAX_REPLY_BYTES, Response
from .route import Route

CONNECT_SECONDS = 1


def first_request(route: Route, target: str, deadline: Deadline) -> Response | None:
    server = route.server
    if route.proxy or route.uses_tls:
        return None
    try:
        patience = min(CONNECT_SECONDS, deadline.remaining() / 2)
        with closing(HTTPConnection(server.host, server.port, patience)) as connection:
            connection.request("GET", server.prefix + target, headers=route.headers())
            connection.sock.settimeout(deadline.remaining())
            deadline.watch(connection.sock)
            with connection.getresponse() as response:
                body = response.read(MAX_REPLY_BYTES)
        if response.status == 200 and response.length in (0, None) and deadline.remaining():
            return Response(200, "", body) if len(body) < MAX_REPLY_BYTES else None
    except (OSError, HTTPException, ValueError):
        pass
    finally:
        deadline.watch(None)
    return None
