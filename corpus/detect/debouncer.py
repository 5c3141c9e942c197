"""Tells of a state only once it has lasted, since a screen passes through others as it is redrawn."""

from .activity import Detection


class Debouncer:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.told: str | None = None
        self._seen: str | None = None
        self._since = 0.0

    def is_news(self, detection: Detection, now: float) -> bool:
        if detection.state != self._seen:
            self._seen, self._since = detection.state, now
        if self._seen == self.told or now - self._since < self._seconds:
            return False
        self.told = self._seen
        return True
