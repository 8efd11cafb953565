"""A line for each figure of a benchmark of the service, with its target and whether that is met."""


class Figures:
    def __init__(self) -> None:
        self.missed: list[str] = []

    def show(self, name: str, value: object) -> None:
        print(f"{name:<58}{value!s:>12}", flush=True)

    def judge(self, name: str, value: object, target: str, met: bool) -> None:
        print(f"{name:<58}{value!s:>12}   target {target:<16}{'met' if met else 'NOT MET'}", flush=True)
        if not met:
            self.missed.append(name)
