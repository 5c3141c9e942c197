"""What the rules on rows share: how lines are followed, and what excuses a change."""
