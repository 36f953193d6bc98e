"""One web process: waitress, on the socket that all of them share."""

import socket
import threading
from typing import Any
from wsgiref.types import WSGIApplication

from django.conf import settings
from waitress import create_server, wasyncore

from crowdplatform.ops.server.full_disk import Parser
from crowdplatform.ops.server.idle_connections import IdleConnections, is_in_flight
from crowdplatform.ops.server.slow_readers import PatientChannel

_POLL_SECONDS = 0.2


class _Channel(PatientChannel):
    parser_class = Parser


def serve(
    application: WSGIApplication, listener: socket.socket, stopping: threading.Event, **options: Any
) -> None:
    """Serve until `stopping` is set. Then take no new connection, and finish those in flight."""
    sockets: dict[int, Any] = {}
    server = create_server(
        application,
        map=sockets,
        sockets=[listener],
        threads=settings.WEB_THREADS,
        connection_limit=2000,
        max_request_body_size=settings.MAX_REQUEST_BYTES,
        # `public_url` weighs these, under whichever WSGI server.
        clear_untrusted_proxy_headers=False,
        ident="",
        **options,
    )
    server.channel_class = _Channel
    idle = IdleConnections(sockets)

    def poll(watched: dict[int, Any]) -> None:
        # It polls, because `select` cannot watch a descriptor above 1,023.
        wasyncore.loop(_POLL_SECONDS, use_poll=True, map=watched, count=1)

    while not stopping.is_set():
        poll(idle.awake())
    idle.close()
    server.del_channel()
    listener.close()
    poll(sockets)  # A request may have come in, and not have been read yet.
    while any(map(is_in_flight, server.active_channels.values())):
        poll(sockets)
    for channel in list(server.active_channels.values()):
        channel.handle_close()
