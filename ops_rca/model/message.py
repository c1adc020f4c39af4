"""What the reasoning has to say, before it is put into words."""

from dataclasses import dataclass
from typing import NamedTuple


class Amount(NamedTuple):
    value: float
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Message:
    """A code of the message catalogue, and the values for its blanks."""

    code: str
    values: dict[str, object]


def said(code: str, /, **values: object) -> Message:
    return Message(code, values)
