"""How far a job or a batch has come."""

from typing import Literal

Status = Literal["queued", "running", "succeeded", "failed", "canceled"]
