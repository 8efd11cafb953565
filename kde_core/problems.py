"""The two ways in which an estimator speaks of its input: a refusal, and a warning beside the result."""

from dataclasses import dataclass


class InputError(ValueError):
    """Input that has no answer. The message gives the cause and the cure.

    `field` is the keyword at fault, with any path inside it: "k", "grid/points", "weights/3".
    """

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Notice:
    """Something to know before trusting a result: `code` is for programs, `message` for people."""

    code: str
    message: str
