"""JSON, spelling and fields as people type them."""
