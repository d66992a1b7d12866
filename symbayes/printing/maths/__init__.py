"""LaTeX maths as a string: what an author may type, and how each format spells it.

Every reader takes its input from `tokens`, and the meaning of a command from `commands`.
"""
