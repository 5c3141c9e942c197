"""The pattern for a control sequence, for code that only has to find or skip one.

The emulator has a tokenizer of its own, which also handles sequences that are cut or malformed.
"""

import re

CSI = r"\x1b\[[ -?]*+[@-~]"
_STRING = r"\x1b[\]P_^][^\x07\x1b\n]*+(?:\x07|\x1b\\)?"
ANY = rf"(?:{CSI}|{_STRING}|\x1b[ -/]*+[0-~])"
SEQUENCE = re.compile(ANY.encode())
