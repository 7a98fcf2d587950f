"""Checks input against a model, and names the faulty field."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from sopdesk.errors import InvalidInputError

Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], given: Any, within: str = "") -> Model:
    try:
        checked = model.model_validate(given)
        checked.model_dump_json()  # half a surrogate pair, or endless nesting, would break every later reply
    except ValidationError as error:
        # Without the values, which may be secrets.
        faults = [
            f"{'.'.join(map(str, filter(str, [within, *f['loc']]))) or 'The input'}: {f['msg']}"
            for f in error.errors()[:5]
        ]
        raise InvalidInputError("; ".join(faults).replace("Value error, ", "").rstrip(".") + ".") from None
    except ValueError:
        raise InvalidInputError(f"{within or 'The input'} holds broken Unicode, or is nested too deeply.") from None
    return checked
