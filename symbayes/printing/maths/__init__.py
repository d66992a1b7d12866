"""LaTeX maths as a string: what an author may type, and how each format spells it."""
