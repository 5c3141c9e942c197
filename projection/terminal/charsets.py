"""The 94-character sets that `ESC ( x` and its kin designate, as tables for `str.translate`."""

# The national sets replace some of these twelve characters.
_NATIONAL = "#@[\\]^_`{|}~"
_REPLACEMENTS = {
    "A": "£@[\\]^_`{|}~",  # British
    "4": "£¾i½|^_`¨f¼´",  # Dutch
    "C5": "#@ÄÖÅÜ_éäöåü",  # Finnish
    "R": "£à°ç§^_`éùè¨",  # French
    "Q": "#àâçêî_ôéùèû",  # French Canadian
    "K": "#§ÄÖÜ^_`äöüß",  # German
    "Y": "£§°çé^_ùàòèì",  # Italian
    "E6": "#ÄÆØÅÜ_äæøåü",  # Norwegian and Danish
    "Z": "£§¡Ñ¿^_`°ñç~",  # Spanish
    "H7": "#ÉÄÖÅÜ_éäöåü",  # Swedish
    "=": "ùàéçêîèôäöüû",  # Swiss
}

CHARSETS = {
    "0": str.maketrans("`abcdefghijklmnopqrstuvwxyz{|}~", "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·"),
    **{
        name: str.maketrans(_NATIONAL, replacements)
        for names, replacements in _REPLACEMENTS.items()
        for name in names
    },
}
