from symbayes.language.questions.partial_functions import lengths_of as lengths_of  # moved
