"""The mistake behind a wrong answer."""
