"""The service behind lantern.pool(): a POOL statement in, the SQL that carries it out back."""

import msgspec

from lantern.poem.pool.compiler import compile_pool
from lantern.poem.pool.program import Program
from lantern.server.backend import Backend


def pool(backend: Backend, request: bytes) -> Program:
    return compile_pool(msgspec.json.decode(request, type=str), backend.store)
