"""Logs as one JSON object a line, on standard error."""

import logging
from datetime import UTC, datetime

import orjson


def facts(**values: object) -> dict[str, object]:
    """The `extra` of a log call: fields to stand beside the message."""
    return {"facts": values}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **{name: value for name, value in getattr(record, "facts", {}).items() if value is not None},
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return orjson.dumps(line, default=str).decode()


def configure_logging(level: str) -> None:
    """Parzen logs at `level`; its libraries log only their warnings."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("service", "worker"):
        logging.getLogger(package).setLevel(level.upper())
