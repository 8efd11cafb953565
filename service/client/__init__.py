"""A Python client of the service: NumPy in and out. It needs only NumPy, orjson and urllib3."""

from service.client.client import Client
from service.client.connection import ParzenError, UnreachableError
from service.client.records import Batch, Dataset, Item, Job

__all__ = ["Batch", "Client", "Dataset", "Item", "Job", "ParzenError", "UnreachableError"]
