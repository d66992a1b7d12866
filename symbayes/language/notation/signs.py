"""The ways in which a sign may be typed or pasted, in a model and in an answer alike."""

# The insides of character classes.
RAISED = "⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻᶿ"
VULGAR = "¼-¾⅐-⅞"
UNSEEN = "\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2061\u2066-\u2069\ufeff"

SIGNS = {  # each spelling, and the usual one
    **{sign: sign for sign in [*"()[]{},:|~+-*/^!=<>", "<=", ">=", "!=", "..", ":="]},
    "==": "=",
    "**": "^",
    "...": "..",
    "…": "..",
    "≠": "!=",
    "⋯": "..",
    "∶": ":",
    "≔": ":=",
    **dict.fromkeys("∣│", "|"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("−–—‒‐‑∖", "-"),
    **dict.fromkeys("×✕⨯·⋅∙•∗\u2062", "*"),
    **dict.fromkeys("∼˜", "~"),
    **dict.fromkeys("¬￢", "not"),
    "∧": "and",
    "∩": "and",
    "∨": "or",
    "∪": "or",
    "∈": "in",
    "∉": "not in",
}
# What to write in place of a sign that the notation lacks.
STRAY = {
    **dict.fromkeys(["&", "&&"], "Write `and`, or a comma."),
    **dict.fromkeys('"“”„‘', "Close the quotation on the same line."),
    **dict.fromkeys("'’′", "A name has no primes. For a complement, write `not A`."),
    **dict.fromkeys("$\\", "Write plain text here, not LaTeX: 1/2, alpha, x^2."),
    "||": "Write `or`.",
    "=<": "Write <=.",
    "=>": "Write >=.",
    "<>": "Write !=.",
    ";": "Put each statement on a line of its own.",
    "√": "Write sqrt(x).",
    "∝": "Write x ~ Proportional(weight, set), as in p ~ Proportional(1/p, (0, inf)).",
    "≈": "Write = for a value, or ~ for a draw.",
    **dict.fromkeys("⊥⫫", "Write `independent A, B | C`."),
    **dict.fromkeys("∑∏∫", "Write sum(x[i] for i in {1..n}), or prod or integral likewise."),
    "\ufffd": "It stands for a character that was lost when the file was saved. Type that again.",
    "%": "A percent sign follows a numeral at once. For a remainder, write mod(a, b).",
    ".": "A decimal point needs a digit after it, as in 1.0. A label with a dot goes in quotes.",
}
RAISED_DOT = "a raised dot may be a decimal point or a product"
