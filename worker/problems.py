"""The error that clients see, whether a request is refused or a job fails (RFC 9457)."""

from collections.abc import Iterable
from http import HTTPStatus
from typing import Any, Self

from kde_core import InputError
from worker.settings import variable

Document = dict[str, Any]


class ProblemError(Exception):
    """`errors` pairs a JSON pointer into the request with what is wrong there."""

    def __init__(self, status: int, detail: str, errors: Iterable[tuple[str, str]] = ()) -> None:
        super().__init__(detail)
        self.status, self.detail, self.errors = status, detail, list(errors)

    @classmethod
    def invalid(cls, errors: Iterable[tuple[str, str]]) -> Self:
        errors = list(errors)
        detail = " ".join(f"{pointer[1:]}: {detail}" if pointer else detail for pointer, detail in errors[:5])
        return cls(422, detail, errors)

    @classmethod
    def from_input(cls, error: InputError) -> Self:
        return cls.invalid([(f"/{error.field}" if error.field else "", str(error))])

    @classmethod
    def over_limit(cls, status: int, what: str, setting: str, limit: int, cure: str) -> Self:
        return cls(status, f"{what} is over the limit of {limit:,} ({variable(setting)}). {cure}")

    @classmethod
    def not_found(cls, category: str, identifier: str) -> Self:
        return cls(
            404, f"There is no {category} {identifier[:64]!r}. It may have been deleted, or have expired."
        )

    def document(self) -> Document:
        return {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "detail": self.detail,
            "errors": [{"pointer": pointer, "detail": detail} for pointer, detail in self.errors],
        }
