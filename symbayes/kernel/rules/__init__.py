"""The rules by which one term equals the next. Each states its theorem, and checks a use of it."""
