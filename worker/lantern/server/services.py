"""What lantern.call_worker() can ask for.

Any role can call any service with any text. A service gets the backend and the request's JSON, and
returns what msgspec can encode. It raises LanternError for a mistake of the user's.
"""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name

import msgspec

from lantern.errors import LanternError
from lantern.server.backend import Backend

Service = Callable[[Backend, bytes], object]

# By name, so that a service's libraries are loaded only when it is first used.
SERVICES = {
    "extract": "lantern.server.hybrid:extract",
    "hybrid": "lantern.server.hybrid:hybrid",
    "models": "lantern.server.models:try_models",
    "narrate": "lantern.server.narrate:narrate",
    "pool": "lantern.server.pool:pool",
    "rows": "lantern.server.rows:rows",
    "second opinions": "lantern.server.rows:opinions",
    "status": "lantern.server.status:status",
}


def call(backend: Backend, name: str, request: bytes) -> bytes:
    try:
        return msgspec.json.encode(_service(name)(backend, request))
    except msgspec.DecodeError as error:
        raise LanternError(f'invalid request for service "{name}"', detail=f"{error}.") from error


@cache
def _service(name: str) -> Service:
    if name not in SERVICES:
        hint = f"The services are {', '.join(sorted(SERVICES))}."
        raise LanternError(f'service "{name}" does not exist', sqlstate="42704", hint=hint)
    service: Service = resolve_name(SERVICES[name])
    return service
