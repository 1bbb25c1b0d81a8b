"""Games with no server: one at a time, or many over all cores."""
