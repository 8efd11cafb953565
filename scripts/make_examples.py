"""Write the simulated files of service/examples. Run from the project's root; the seed fixes every byte."""

from pathlib import Path

import numpy as np

SEED = 1962

# Each type's share of the T cells, and its mean CD4 and CD8 on an arcsinh scale.
T_CELLS = {"helper": (0.55, 3.9, 0.5), "cytotoxic": (0.33, 0.6, 4.3), "double_negative": (0.12, 0.4, 0.6)}

CHANNELS = {"FSC-A": "", "SSC-A": "", "FITC-A": "CD3", "PE-A": "CD4", "APC-A": "CD8"}
# Each population's share of the events, and its median in each channel.
PANEL = {
    "helper T cells": (0.32, [72_000, 21_000, 9_000, 7_000, 20]),
    "cytotoxic T cells": (0.18, [73_000, 23_000, 7_500, 20, 12_000]),
    "other lymphocytes": (0.20, [70_000, 22_000, 20, 20, 20]),
    "monocytes": (0.18, [128_000, 68_000, 60, 900, 40]),
    "debris": (0.12, [19_000, 8_000, 10, 10, 10]),
}
SPREADS = [0.11, 0.2, 0.35, 0.3, 0.4]  # Of the logarithm.
DETECTOR_NOISE = [1_500, 800, 60, 60, 60]
SPILLOVER = np.array([[1, 0.18, 0.002], [0.015, 1, 0.01], [0, 0.004, 1]])
TOP = 262_144


def gfp_reporter(rng: np.random.Generator, cells: int = 2_000) -> str:
    """A reporter that is on in about a third of the cells, in log10 of its fluorescence."""
    on = rng.random(cells) < 0.35
    gfp = np.where(on, rng.normal(3.4, 0.28, cells), rng.normal(1.9, 0.22, cells))
    return "gfp\n" + "".join(f"{value:.4f}\n" for value in gfp)


def t_cells(rng: np.random.Generator, cells: int = 1_500) -> str:
    table = np.array(list(T_CELLS.values()))
    kinds = rng.choice(len(table), cells, p=table[:, 0])
    points = rng.normal(table[kinds, 1:], 0.62)
    names = np.array(list(T_CELLS))[kinds]
    rows = (f"{cd4:.4f},{cd8:.4f},{name}\n" for (cd4, cd8), name in zip(points, names, strict=True))
    return "cd4,cd8,type\n" + "".join(rows)


def dose_response(rng: np.random.Generator, doses: int = 40, wells: int = 4) -> str:
    """A Hill curve with its midpoint at a log dose of 0.3, noisiest where it is steepest."""
    log_dose = np.repeat(np.linspace(-3, 3, doses), wells)
    alive = 1 / (1 + 10 ** (0.9 * (log_dose - 0.3)))
    viability = rng.normal(6 + 93 * alive, 3 + 16 * alive * (1 - alive))
    rows = (f"{dose:.3f},{value:.1f}\n" for dose, value in zip(log_dose, viability, strict=True))
    return "log_dose,viability\n" + "".join(rows)


def panel(rng: np.random.Generator, events: int = 10_000) -> bytes:
    """Blood cells stained for CD3, CD4 and CD8, before compensation."""
    shares, medians = zip(*PANEL.values(), strict=True)
    signal = rng.lognormal(np.log(medians)[rng.choice(len(PANEL), events, p=shares)], SPREADS)
    signal[:, 2:] = signal[:, 2:] @ SPILLOVER
    observed = np.minimum(rng.normal(signal, DETECTOR_NOISE), TOP - 1).round(1)

    keywords = {"$COM": "Simulated data", "$MODE": "L", "$DATATYPE": "F", "$BYTEORD": "1,2,3,4"}
    keywords |= {"$PAR": str(len(CHANNELS)), "$TOT": str(events)}
    keywords |= dict.fromkeys(
        ["$NEXTDATA", "$BEGINSTEXT", "$ENDSTEXT", "$BEGINANALYSIS", "$ENDANALYSIS"], "0"
    )
    keywords["$SPILLOVER"] = ",".join(["3", *list(CHANNELS)[2:], *map(str, SPILLOVER.ravel().tolist())])
    for number, (name, label) in enumerate(CHANNELS.items(), start=1):
        channel = {"N": name, "S": label, "B": "32", "E": "0,0", "R": str(TOP)}
        keywords |= {f"$P{number}{key}": value for key, value in channel.items() if value}
    return fcs(keywords, observed.astype("<f4").tobytes())


def fcs(keywords: dict[str, str], data: bytes, start: int = 1_024) -> bytes:
    end = start + len(data) - 1
    keywords = keywords | {"$BEGINDATA": str(start), "$ENDDATA": str(end)}
    text = "|" + "".join(f"{key}|{value}|" for key, value in keywords.items())
    header = "FCS3.1    " + "".join(f"{offset:8}" for offset in (58, 57 + len(text), start, end, 0, 0))
    return (header + text).encode().ljust(start) + data + b"00000000"


def write_examples(folder: Path) -> None:
    streams = np.random.default_rng(SEED).spawn(4)
    (folder / "gfp_reporter.csv").write_bytes(gfp_reporter(streams[0]).encode())
    (folder / "t_cells.csv").write_bytes(t_cells(streams[1]).encode())
    (folder / "dose_response.csv").write_bytes(dose_response(streams[2]).encode())
    (folder / "panel.fcs").write_bytes(panel(streams[3]))


if __name__ == "__main__":
    write_examples(Path("service/examples"))
