from dataclasses import fields
from pathlib import Path

import pytest

from worker.settings import Settings, SetupError, variable


def test_settings_are_read_from_the_environment_and_blank_ones_keep_their_default():
    keys = f"lab:{'a' * 24}, lims:{'b' * 24}"
    settings = Settings.from_environment(
        {"PARZEN_MAX_QUEUE": " 7", "PARZEN_API_KEYS": keys, "PARZEN_LOG_LEVEL": ""}
    )
    assert settings == Settings(max_queue=7, api_keys=tuple(keys.split(", ")))
    assert "aaaa" not in repr(settings)


@pytest.mark.parametrize(
    ("name", "text"),
    [("MAX_QUEUE", "1e5"), ("MAX_QUEUE", "-1"), ("API_PROCESSES", "0"), ("LOG_LEVEL", "loud")],
)
def test_a_faulty_setting_is_named(name, text):
    with pytest.raises(SetupError, match=f"PARZEN_{name}"):
        Settings.from_environment({f"PARZEN_{name}": text})


def test_the_operations_page_has_every_setting_with_its_default():
    page = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()
    for setting in fields(Settings):
        [row] = [line for line in page.splitlines() if f"| `{variable(setting.name)}` |" in line]
        if isinstance(setting.default, int):
            assert f"| {setting.default:,}" in row
