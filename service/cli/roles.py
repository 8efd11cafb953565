"""The commands that run the service: all of it, or one role."""

import os
import socket
import sys
from pathlib import Path

import click

from service.addresses import listen
from service.cli.startup import importing
from worker.logs import configure_logging
from worker.settings import Settings

host_option = click.option(
    "--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs PARZEN_API_KEYS."
)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one."
)
workers_option = click.option(
    "--workers", type=click.IntRange(min=1), help="Jobs at a time.  [default: one for each core]"
)


def _settings() -> Settings:
    # The core runs threads of its own, which those of the linear algebra library would crowd out.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    settings = Settings.from_environment()
    configure_logging(settings.log_level)
    return settings


@click.command()
@host_option
@port_option
@click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where jobs, datasets and results are kept.  [default: the user's data directory]",
)
@workers_option
def serve(host: str, port: int, data_dir: Path | None, workers: int | None) -> None:
    """Run the whole service: a private Redis, the workers and the API.

    With PARZEN_REDIS_URL, that Redis is used instead. Ctrl-C stops it all, and unfinished jobs go on at the
    next start.
    """
    from service.running.supervisor import supervise

    supervise(_settings(), host, port, data_dir, workers)


@click.command()
@host_option
@port_option
@click.option("--socket", "inherited", type=int, hidden=True, help="A listening socket of the supervisor.")
def api(host: str, port: int, inherited: int | None) -> None:
    """Run the API alone, on the Redis of PARZEN_REDIS_URL."""
    settings = _settings()
    listener = listen(host, port, settings) if inherited is None else socket.socket(fileno=inherited)
    with importing():
        from service.running.server import Server

    Server(settings, listener).run()


@click.command()
@workers_option
@click.option("--threads", type=click.IntRange(min=1), help="Cores that its jobs share.  [default: all]")
@click.option("--quick", is_flag=True, help="Take only cheap jobs, so that they never wait behind long ones.")
@click.option("--check", is_flag=True, help="Start nothing: exit with 0 if a warm worker runs on this host.")
def worker(workers: int | None, threads: int | None, quick: bool, check: bool) -> None:
    """Run a worker alone, on the Redis of PARZEN_REDIS_URL. It needs nothing else."""
    settings = _settings()
    if check:
        from worker.store import UNAVAILABLE, Store
        from worker.store.signals import THIS_HOST

        try:
            sys.exit(0 if Store(settings).signals.workers(THIS_HOST) else "No worker is ready on this host.")
        except UNAVAILABLE:
            sys.exit("Redis is not answering.")

    with importing():
        from kde_core.work import CORES
        from worker.app import run_worker

    cores = threads or CORES
    sys.exit(run_worker(settings, "quick" if quick else "general", workers or cores, cores))
