"""Check records against their passages, and repair the offsets that the evidence allows."""
