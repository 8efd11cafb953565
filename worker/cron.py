"""When a cron expression next falls due, in a time zone whose clocks may change."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from croniter import croniter


def next_due(cron: str, timezone: str, after: int) -> int:
    """The first due time later than `after`. Both are milliseconds since 1970.

    A schedule that names its hours follows the wall clock: a time that the clocks pass twice fires once,
    and one that they skip fires as much later as they jumped. One that runs hourly follows elapsed time.
    """
    zone = ZoneInfo(timezone)
    start = datetime.fromtimestamp(after // 1000, UTC).astimezone(zone)
    if croniter.expand(cron)[0][1] == ["*"]:
        return round(croniter(cron, start).get_next(float) * 1000)

    # Counted from before any jump, so that a skipped time which is still to fire is not passed over.
    wall_clock = croniter(cron, start.replace(tzinfo=None) - _recent_jump(start))
    while True:
        due = round(wall_clock.get_next(datetime).replace(tzinfo=zone).timestamp() * 1000)
        if due > after:
            return due


def _recent_jump(moment: datetime) -> timedelta:
    """How far the clocks went forward in the last three hours."""
    earlier = (moment.astimezone(UTC) - timedelta(hours=3)).astimezone(moment.tzinfo)
    return max(moment.replace(tzinfo=None) - earlier.replace(tzinfo=None) - timedelta(hours=3), timedelta())
