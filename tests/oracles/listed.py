"""The questions that are listed under their models in data/."""

from tests.paths import DATA


def listed(name):
    """Each model, question, and what follows the question's arrow."""
    model = None
    for line in (DATA / name).read_text("utf-8").splitlines():
        if line.startswith(" "):
            yield model.replace(";", "\n"), *line.strip().split(" => ")
        elif line and not line.startswith("#"):
            model = line
