from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from worker.cron import next_due

BERLIN_SPRING, BERLIN_AUTUMN = "2027-03-27T12:00+01:00", "2027-10-30T12:00+02:00"


def milliseconds(text):
    return round(datetime.fromisoformat(text).timestamp() * 1000)


def firings(cron, zone, start, count):
    moment, times = milliseconds(start), []
    for _ in range(count):
        moment = next_due(cron, zone, moment)
        times.append(datetime.fromtimestamp(moment / 1000, ZoneInfo(zone)).strftime("%d %H:%M%z")[:-2])
    return times


@pytest.mark.parametrize(
    ("cron", "zone", "start", "expected"),
    [
        ("0 6 * * *", "Europe/Berlin", BERLIN_SPRING, ["28 06:00+02", "29 06:00+02"]),
        ("0 6 * * *", "Europe/Berlin", BERLIN_AUTUMN, ["31 06:00+01", "01 06:00+01"]),
        ("30 2 * * *", "Europe/Berlin", BERLIN_SPRING, ["28 03:30+02", "29 02:30+02"]),
        ("30 2 * * *", "Europe/Berlin", BERLIN_AUTUMN, ["31 02:30+02", "01 02:30+01"]),
        ("0,30 2,3 * * *", "Europe/Berlin", BERLIN_SPRING, ["28 03:00+02", "28 03:30+02", "29 02:00+02"]),
        ("30 2 * * *", "Europe/Berlin", "2027-03-28T03:10+02:00", ["28 03:30+02"]),
        ("30 2 * * *", "Europe/Berlin", "2027-10-31T02:10+01:00", ["01 02:30+01"]),
        ("30 1 * * *", "America/New_York", "2027-11-06T12:00-04:00", ["07 01:30-04", "08 01:30-05"]),
        ("@daily", "America/Santiago", "2027-09-04T12:00-04:00", ["05 01:00-03", "06 00:00-03"]),
        ("0 6 * * mon-fri", "UTC", "2027-01-01T06:00Z", ["04 06:00+00", "05 06:00+00"]),
    ],
)
def test_named_hours_fire_once_a_day_by_the_wall_clock(cron, zone, start, expected):
    assert firings(cron, zone, start, len(expected)) == expected


@pytest.mark.parametrize("cron", ["0 * * * *", "*/20 * * * *", "15 0-23 * * *"])
@pytest.mark.parametrize(
    ("zone", "start"),
    [
        ("Europe/Berlin", BERLIN_SPRING),
        ("Europe/Berlin", BERLIN_AUTUMN),
        ("America/Santiago", "2027-09-04T12:00-04:00"),
        ("America/Santiago", "2027-04-03T12:00-03:00"),
    ],
)
def test_hourly_schedules_keep_their_pace_when_the_clocks_change(cron, zone, start):
    first = moment = next_due(cron, zone, milliseconds(start))
    pace = next_due(cron, "UTC", first) - first
    while datetime.fromtimestamp(moment / 1000, UTC) < datetime.fromisoformat(start) + timedelta(days=1):
        assert next_due(cron, zone, moment) == next_due(cron, zone, moment + pace - 1) == moment + pace
        moment += pace
