"""From a finding to its cause: blame, shrink, diff and scrub."""
