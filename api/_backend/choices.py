"""What the options that name a format, an engine or a host can be. Each comes from one table."""

from ...lab.hosts.table import HOSTS
from ...projection.engines.table import BUILTIN, ENGINES
from ...store.formats.reader import AUTO
from ...store.formats.table import READABLE, WRITABLE

__all__ = ["ARTIFACTS", "AUTO", "BUILTIN", "ENGINES", "EXPORT_FORMATS", "HOSTS", "IMPORT_FORMATS"]

ARTIFACTS = "artifacts"
IMPORT_FORMATS = {name: each.summary for name, each in READABLE.items()}
EXPORT_FORMATS = {name: each.summary for name, each in WRITABLE.items()}
EXPORT_FORMATS[ARTIFACTS] = "a folder of states"
