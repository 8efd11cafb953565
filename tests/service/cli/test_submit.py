import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import orjson
import pytest
from click.testing import CliRunner

from service.cli import main
from tests.end_to_end.tables import ENDLESS, as_csv, cloud, rows_of, well
from tests.processes import PARZEN, Http, clean_environment, free_port
from tests.proxy import LossyProxy, Proxy


@pytest.fixture(autouse=True)
def plate(tmp_path, monkeypatch, service):
    """A working folder with three files that no other test has uploaded."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PARZEN_URL", service.url)
    for number in (1, 2, 3):
        note = [str(tmp_path)] * 500
        Path(f"A{number}.csv").write_bytes(as_csv(**well(number), half="pq" * 250, note=note))


def parzen(line, status=0):
    result = CliRunner().invoke(main, line, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def table(name):
    return rows_of(Path(name).read_text())


@pytest.mark.parametrize(
    "words",
    [
        "density A1.csv --x a --include peaks --grid points=40 --where column=b,min=0",
        "knn A1.csv --x a,b --labels half --k 3 --at A2.csv --missing -",
        "mise --mixture bimodal --n 20",
    ],
)
def test_submit_takes_the_words_of_run_and_gives_its_answer(words):
    here, there = (orjson.loads(parzen(f"{command} {words}").stdout) for command in ("run", "submit"))
    assert here.pop("provenance")["sha256"] == there.pop("provenance")["sha256"]
    assert here == there


def test_one_file_makes_a_job_with_all_its_exports():
    assert parzen("submit density A1.csv --x a -o out.npz --plot out.svg --quiet").output == ""
    with np.load("out.npz") as arrays:
        assert arrays["n"] == 500
    assert "<svg" in Path("out.svg").read_text()


def test_a_pattern_makes_a_batch_and_nothing_is_uploaded_twice(http):
    line = "submit density 'A*.csv' A1.csv --columns a,b --include peaks --shared grid --tag submitted"
    result = parzen(f"{line} -o all.csv --summary wells.csv --plot wells.png")
    assert result.stdout == ""
    assert result.stderr.endswith("Items: 6 succeeded.\n")
    assert [row["peaks"] for row in table("wells.csv")] == ["2", "1"] * 3
    assert {row["dataset"] for row in table("all.csv")} == {"A1.csv", "A2.csv", "A3.csv"}
    assert Path("wells.png").read_bytes().startswith(b"\x89PNG")
    assert len(rows_of(parzen(line).stdout)) == 6
    assert len(http.get("/v1/datasets?tag=submitted")["datasets"]) == 3


def test_columns_may_go_together_and_rows_be_split():
    rows = rows_of(parzen("submit bandwidth A1.csv --columns a,a+b --split-by half").stdout)
    assert [(row["column"], row["group"]) for row in rows] == [(c, g) for c in ("a", "a / b") for g in "pq"]


def test_files_of_one_name_are_told_apart():
    Path("other").mkdir()
    Path("A2.csv").rename("other/A1.csv")
    rows = rows_of(parzen("submit histogram '**/A1.csv' --x a").stdout)
    assert [row["dataset"] for row in rows] == ["A1.csv", "other/A1.csv"]


@pytest.mark.parametrize(("content", "cause"), [("", "is empty"), ("z\n1\n2\n", "no column 'a'")])
def test_one_bad_file_fails_the_command_but_not_the_others(content, cause):
    Path("A0.csv").write_text(content)
    stderr = parzen("submit density 'A*.csv' --x a -o all.csv --quiet", 1).stderr
    assert stderr.startswith("Failed: A0.csv")
    assert cause in stderr
    assert len({row["dataset"] for row in table("all.csv")}) == 3


def test_a_failed_job_writes_nothing():
    Path("flat.csv").write_text("a\n3\n3\n")
    assert "constant" in parzen("submit density flat.csv -o out.csv", 1).stderr
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("'B*.csv' --x a", 2, "No file matches"),
        ("A1.csv A2.csv --x a -o all.npz", 2, ".csv table"),
        ("A1.csv --x a --columns b", 1, "only one of them"),
        ("A1.csv --x a --detach -o out.csv", 2, "parzen show"),
        ("A1.csv --x a --kernel square", 1, "kernel"),
        ("A1.csv --x a --shared colour", 1, "shared"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_sent(words, status, cause):
    stderr = parzen(f"submit density {words}", status).stderr
    assert cause in stderr
    assert "Uploading" not in stderr


def test_an_absent_service_has_a_status_of_its_own():
    line = f"submit density A1.csv --x a --patience 0 --url http://127.0.0.1:{free_port()}"
    assert "does not answer" in parzen(line, os.EX_TEMPFAIL).stderr


def test_so_has_one_that_is_absent_behind_a_proxy():
    with Proxy(Http(f"http://127.0.0.1:{free_port()}")) as proxy:
        line = f"submit density A1.csv --x a --patience 0 --url {proxy.url}"
        assert "answered 502" in parzen(line, os.EX_TEMPFAIL).stderr


@pytest.mark.parametrize(("output", "fetched"), [("out.json", "result"), ("out.npz", "result.npz")])
def test_a_result_is_downloaded_once_and_its_warnings_shown(http, output, fetched):
    with Proxy(http) as proxy:
        line = f"submit density A1.csv --x a --grid points=3 -o {output} --quiet --url {proxy.url}"
        assert parzen(line).stderr.startswith("Warning: ")
    assert [path.split("/")[-1] for _, path in proxy.seen if "/result" in path] == [fetched]


def test_an_earlier_output_is_replaced_or_named_when_every_item_fails():
    Path("flat.csv").write_text("a\n3\n3\n")
    for name in ("items.json", "all.png"):
        Path(name).write_text("yesterday's")
    stderr = parzen("submit density 'flat*.csv' -o items.json --plot all.png", 1).stderr
    assert orjson.loads(Path("items.json").read_bytes())["counts"]["failed"] == 1
    assert "all.png still holds an earlier one" in stderr


def test_submit_imports_neither_the_store_nor_the_server():
    script = "import sys, service.cli.submission; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"flask", "redis", "celery"}.isdisjoint(loaded)


def test_dropped_connections_make_one_batch(http):
    before = len(http.get("/v1/batches?limit=1000")["batches"])
    with LossyProxy(http) as proxy:
        assert (
            len(rows_of(parzen(f"submit density 'A*.csv' --x a --tag lossy --url {proxy.url}").stdout)) == 3
        )
    assert ("POST", "/v1/batches") in proxy.lost
    assert len(http.get("/v1/batches?limit=1000")["batches"]) == before + 1
    assert len(http.get("/v1/datasets?tag=lossy")["datasets"]) == 3


def test_detached_work_is_listed_fetched_and_deleted():
    batch = parzen("submit density 'A*.csv' --x a --detach").stdout.strip()
    parzen(f"show {batch} --summary wells.csv -o items.json")
    assert len(table("wells.csv")) == 3
    assert orjson.loads(parzen(f"show {batch}").stdout) == orjson.loads(Path("items.json").read_bytes())
    [line] = parzen("jobs --limit 1 --status succeeded").stdout.splitlines()
    assert line.startswith(batch)
    assert line.endswith("batch: 3 succeeded")
    parzen(f"delete {batch}")
    assert "no job or batch" in parzen(f"show {batch}", 1).stderr


def test_upload_tags_files_for_schedules(http):
    printed = parzen("upload A1.csv A2.csv --tag dropped --dataset-expires-in 600").stdout.splitlines()
    datasets = http.get("/v1/datasets?tag=dropped")["datasets"]
    assert set(printed) == {f"{dataset['id']}  {dataset['name']}" for dataset in datasets}
    assert [bool(dataset["expires_at"]) for dataset in datasets] == [True, True]


def test_a_terminal_gets_a_bar_and_an_interruption_leaves_the_job(service):
    Path("cloud.npy").write_bytes(cloud())
    columns = ",".join(ENDLESS["x"])
    words = ["submit", "density", "cloud.npy", f"--x={columns}", "--at=data", "--bandwidth=loo"]
    screen, terminal = pty.openpty()
    environment = clean_environment(url=service.url) | {"TERM": "xterm", "LC_ALL": "C.UTF-8"}
    with subprocess.Popen([*PARZEN, *words], stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        while b"Running job" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        with suppress(OSError):  # The terminal's other end has closed.
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    job = shown.decode().split("`parzen cancel ")[1].split("`")[0]
    assert (process.returncode, "━" in shown.decode()) == (1, True)
    assert orjson.loads(parzen(f"show {job}").stdout)["finished_at"] is None
    assert "canceled" in parzen(f"cancel {job}").stdout
    assert "was canceled" in parzen(f"show {job} --wait", 1).stderr
