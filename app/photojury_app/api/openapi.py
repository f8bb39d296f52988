"""The schemas that FastAPI cannot find itself, because the routes parse their own bodies."""

from typing import Any

from pydantic.json_schema import models_json_schema

from photojury_producer import answers, events

_REFERENCE = "#/components/schemas/{model}"


def complete(document: dict[str, Any]) -> None:
    models = (*events.PAYLOADS.values(), answers.RankRequest, answers.Problem, answers.Refusal)
    _, found = models_json_schema(
        [(model, "validation") for model in models], ref_template=_REFERENCE
    )
    schemas = document["components"]["schemas"]
    schemas.update(found["$defs"])
    schemas["Event"] = {
        "description": "A CloudEvent. A `source` and `id` that were accepted once are ignored.",
        "oneOf": [_event(name, payload.__name__) for name, payload in events.PAYLOADS.items()],
    }


def _event(name: str, payload: str) -> dict[str, Any]:
    properties = {
        "specversion": {"const": "1.0"},
        "id": {"type": ["string", "integer"], "minLength": 1},
        "source": {"type": ["string", "integer"], "minLength": 1},
        "type": {"const": name},
        "time": {"type": "string", "format": "date-time"},
        "data": {"$ref": _REFERENCE.format(model=payload)},
    }
    return {"title": name, "type": "object", "required": list(properties), "properties": properties}
