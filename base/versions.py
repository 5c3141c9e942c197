"""The order of a program's versions."""

import re

from packaging.version import InvalidVersion, Version

from .errors import PtyscopeError


def version_order(version: str) -> Version:
    """A preview, which npm writes as 2.0.0-anything, comes before 2.0.0."""
    try:
        return Version(re.sub("-.*", ".dev0", version))
    except InvalidVersion:
        raise PtyscopeError(f'"{version}" is not a version, such as 2.1.0') from None
