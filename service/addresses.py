"""The address on which the API listens."""

import ipaddress
import os
import socket
import struct

from worker.settings import Settings, SetupError


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def listen(host: str, port: int, settings: Settings) -> socket.socket:
    if not settings.api_keys and not is_loopback(host):
        raise SetupError(
            f"Other machines can reach {host or 'every address'}, so it needs API keys. "
            "Make one with `parzen key NAME`, and set PARZEN_API_KEYS."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host.strip("[]"), port), family=family, backlog=socket.SOMAXCONN)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "the host is unknown"
        raise SetupError(
            f"Cannot listen on port {port} of {host}: {cause}. Choose another --port or --host."
        ) from None
    for direction in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):  # Each connection inherits them.
        listener.setsockopt(socket.SOL_SOCKET, direction, struct.pack("ll", settings.stall_seconds, 0))
    return listener


def url_of(listener: socket.socket) -> str:
    """Where a client on this machine finds the listener."""
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
