from symbayes.language.questions.definedness import needed_by as needed_by  # moved
