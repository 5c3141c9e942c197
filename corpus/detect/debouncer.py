"""Tells of a state only once it has lasted, since a screen passes through others as it is redrawn."""

from .activity import Detection


class Debouncer:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.told: Detection | None = None
        self._seen: Detection | None = None
        self._since = self._in_this_state_since = 0.0

    def is_news(self, detection: Detection, now: float) -> bool:
        """Another reason or dialog is news too. But one that flickers does not hold back the state."""
        seen, told = self._seen, self.told
        if seen is None or _news_in(detection) != _news_in(seen):
            self._since = now
        if seen is None or detection.state != seen.state:
            self._in_this_state_since = now
        self._seen = detection
        since = self._since if told and told.state == detection.state else self._in_this_state_since
        if (told and _news_in(told) == _news_in(detection)) or now - since < self._seconds:
            return False
        self.told = detection
        return True


def _news_in(detection: Detection) -> object:
    return detection.state, detection.reason, detection.dialog
