from symbayes.language.questions.definedness import undefined_parts as hazards  # moved  # noqa: F401
