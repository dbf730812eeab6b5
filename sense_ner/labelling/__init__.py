"""Labelling a new sense with patterns, votes and their mixture (Nakashole, section 3)."""
