"""The speed table: `python -m benchmarks.speed [words in a row's name]`. Exits with 1 if a row falls short.

It needs the `peers` extra, and R with KernSmooth.
"""

import importlib
import pkgutil
import sys

from benchmarks import rows
from benchmarks.harness import Contest, Row, duration

HEADINGS = ["Work", "Parzen", "Error", "Peer", "Its time", "Its error", "Ratio", "Target", "Met"]


def all_rows() -> dict[str, Row]:
    names = [f"{rows.__name__}.{module.name}" for module in pkgutil.iter_modules(rows.__path__)]
    return {title: row for name in names for title, row in importlib.import_module(name).ROWS.items()}


def report(title: str, contest: Contest) -> bool:
    """Print a line for each peer, and say whether every target was met at the promised accuracy."""
    error, verdicts = contest.error(contest.ours.result), []
    for peer in contest.peers:
        ratio = peer.run.seconds / contest.ours.seconds
        verdicts.append(ratio >= peer.target and error <= contest.promise)
        ours = [title, duration(contest.ours.seconds), f"{error:.0e}"]
        theirs = [peer.name, duration(peer.run.seconds), f"{contest.error(peer.run.result):.0e}"]
        print_line([*ours, *theirs, f"{ratio:,.1f}x", f"{peer.target:g}x", "yes" if verdicts[-1] else "NO"])
    return all(verdicts)


def print_line(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main(words: str) -> int:
    chosen = {title: row for title, row in all_rows().items() if words.lower() in title.lower()}
    if not chosen:
        sys.exit(f"No row has {words!r} in its name. The rows: {'; '.join(all_rows())}.")
    print_line(HEADINGS)
    print_line(["---"] * len(HEADINGS))
    verdicts = [report(title, row()) for title, row in chosen.items()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(" ".join(sys.argv[1:])))
