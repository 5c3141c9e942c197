"""Generates docs/events.schema.json: uv run python scripts/events_schema.py"""

import json
from pathlib import Path

from ptyscope.store.formats.event_lines import json_schema

target = Path(__file__).parent.parent / "docs/events.schema.json"
target.write_text(json.dumps(json_schema(), indent=1) + "\n")
