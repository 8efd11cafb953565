"""Who may ask. With API keys, whoever shows one; without, programs on this machine and Parzen's own pages."""

import hmac
import re

from flask import g, request

from service.addresses import is_loopback
from service.backend import backend
from worker.problems import ProblemError

LOCAL_OWNER = "local"  # Who owns what is made while there are no keys.
GUARDED_PATHS = ("/v1/", "/metrics")


def admit() -> None:
    """Refuse the request, or note whose it is."""
    keys = backend().settings.api_keys
    if not keys:
        _refuse_other_sites()
        g.owner = LOCAL_OWNER
    elif request.path.startswith(GUARDED_PATHS):
        g.owner = _owner_of_key(keys)


def _owner_of_key(keys: tuple[str, ...]) -> str:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    named = (key.partition(":") for key in keys)
    # Every key is compared, and in constant time, so that timing tells nothing.
    owners = [
        name for name, _, known in named if hmac.compare_digest(known.encode(), secret.strip().encode())
    ]
    if scheme.lower() != "bearer" or not owners:
        raise ProblemError(401, "This service needs a valid API key, sent as Authorization: Bearer KEY.")
    return owners[0]


def _refuse_other_sites() -> None:
    """A web page can make a browser call this machine: by its address, or by a name that it points here."""
    host = request.headers.get("Host", "")
    if not is_loopback(re.sub(r":\d+$", "", host)):
        raise ProblemError(
            403,
            "Without API keys, the Host must be localhost or a loopback address. See PARZEN_API_KEYS.",
        )
    other_origin = request.headers.get("Origin", f"http://{host}") != f"http://{host}"
    other_site = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    follows_link = request.headers.get("Sec-Fetch-Dest") == "document" and not request.path.startswith(
        GUARDED_PATHS
    )
    if other_origin or (other_site and not follows_link):
        raise ProblemError(403, "Requests from other sites' pages are refused.")
