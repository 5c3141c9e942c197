"""The programs that the lab can drive: their profiles, and how they are installed and started."""
