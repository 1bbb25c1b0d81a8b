"""The path operations. A docstring's first line is its summary in `/docs`, and the rest its description."""
