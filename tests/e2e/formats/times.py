"""An archive is written and opened on one day of the past, so it never ages.

By the real clock, its open load would be aborted after a week, and its log trimmed in the end.
"""

from harness.client import DAY, HOUR

EVENT_MS = 1_700_000_000_000
FROZEN_MS = EVENT_MS + DAY
OPENED_MS = FROZEN_MS + HOUR
