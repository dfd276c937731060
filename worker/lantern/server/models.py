"""The service by which `lantern doctor` runs each stored model that its user may use."""

from pkgutil import resolve_name

from lantern.errors import as_error
from lantern.server.backend import Backend

# Each has a method `try_out`. By name, so that only the libraries of stored kinds are loaded.
_CLASSES = {
    "wording": "lantern.narration.neural.model:Model",
    "rows": "lantern.models.rows.estimate:Model",
    "runtime": "lantern.models.times.plan_model:PlanModel",
    "runtime_text": "lantern.models.times.text_model:TextModel",
    "text": "lantern.models.text.extractor:Extractor",
}


def try_models(backend: Backend, request: bytes) -> list[dict[str, str | None]]:
    results = []
    for kind, builder in _CLASSES.items():
        for stored in backend.models.listing(kind):
            backend.keep_waiting()
            problem = None
            try:
                backend.models.load(stored.hash, resolve_name(builder)).try_out()
            except Exception as fault:
                error = as_error(fault)
                problem = ": ".join(filter(None, [error.message, error.detail]))
            results.append(
                {"kind": kind, "name": stored.name, "table": stored.table, "problem": problem}
            )
    return results
