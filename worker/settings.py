"""Every setting, with its default and the reason for it. `PARZEN_MAX_QUEUE` sets `max_queue`, and so on."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self, get_origin

MIB = 1024**2
SHORTEST_SECRET = 24
MAY_BE_ZERO = ("expires_in", "cache_bytes")
OLDEST_REDIS = 7  # The first whose scripts may write when memory is full.
KEY_NAME = r"[\w.-]+"


class SetupError(Exception):
    """Parzen cannot start. The message says why, and what the operator should do."""

    EXIT_STATUS = os.EX_CONFIG  # Tells a supervisor that starting again would not help.


def check_redis_version(version: str) -> None:
    if int(version.split(".")[0]) < OLDEST_REDIS:
        raise SetupError(f"Redis {version} is too old. Parzen needs {OLDEST_REDIS}.0 or later.")


def _physical_memory() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


@dataclass(frozen=True)
class Settings:
    redis_url: str = field(default="", repr=False)
    api_keys: tuple[str, ...] = field(default=(), repr=False)  # Each is NAME:SECRET.
    webhook_hosts: tuple[str, ...] = ()  # Each is HOST or HOST:PORT. With none, no webhook is sent.
    webhook_secret: str = field(default="", repr=False)
    expires_in: int = 0  # Seconds to keep datasets and finished work. With 0, until they are deleted.

    max_json_bytes: int = 256 * MIB  # Ten million numbers at full precision take 190 MiB.
    max_upload_bytes: int = 2048 * MIB
    max_result_values: int = 100_000_000  # Ten for each of ten million rows.
    max_work_seconds: int = 86_400  # Estimated, on one core.
    max_run_seconds: int = 86_400
    max_queue: int = 100_000  # Unfinished jobs, batch items included.
    max_batch_items: int = 20_000
    # Half of memory leaves room for the workers, and for the fork with which Redis rewrites its log.
    max_store_bytes: int = field(default_factory=lambda: _physical_memory() // 2)

    api_processes: int = 2  # While one parses a large body, the other answers.
    stall_seconds: int = 60  # A client that sends or reads nothing for this long loses its thread.
    cache_bytes: int = 512 * MIB  # Recently used columns, in each worker process.
    log_level: str = "INFO"

    def __post_init__(self) -> None:
        if not all(re.fullmatch(rf"{KEY_NAME}:[!-~]{{{SHORTEST_SECRET},}}", key) for key in self.api_keys):
            raise SetupError(
                "PARZEN_API_KEYS takes NAME:SECRET pairs, separated by commas, with secrets of "
                f"{SHORTEST_SECRET} characters or more. `parzen key NAME` makes one."
            )
        if self.webhook_hosts and not re.fullmatch(
            r"whsec_([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/=]{4})?", self.webhook_secret
        ):
            raise SetupError(
                "Webhooks are signed, so PARZEN_WEBHOOK_HOSTS needs PARZEN_WEBHOOK_SECRET. "
                "`parzen key --webhook` makes one."
            )
        for entry in fields(self):
            if entry.type is int and entry.name not in MAY_BE_ZERO and not getattr(self, entry.name):
                raise SetupError(f"{variable(entry.name)} must be at least 1.")
        if self.log_level.upper() not in ("DEBUG", "INFO", "WARNING", "ERROR"):
            raise SetupError(f"PARZEN_LOG_LEVEL is {self.log_level!r}. Use DEBUG, INFO, WARNING or ERROR.")

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        given = ((entry, environment.get(variable(entry.name), "").strip()) for entry in fields(cls))
        return cls(**{entry.name: _parse(entry.name, entry.type, text) for entry, text in given if text})


def variable(setting: str) -> str:
    """The environment variable behind a setting."""
    return f"PARZEN_{setting.upper()}"


def _parse(setting: str, kind: object, text: str) -> Any:
    if get_origin(kind) is tuple:
        return tuple(text.replace(",", " ").split())
    if kind is int and not text.isdecimal():
        raise SetupError(f"{variable(setting)} is {text!r}, but must be a whole number.")
    return int(text) if kind is int else text
