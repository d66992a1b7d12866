"""PDF with no TeX: Typst sets the pages."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from symbayes.classroom.sheets import extras
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.printing.escape import character_name

_UNSET = re.compile(r'the text `?"(.+?)"`? could not be displayed')


def require_tools() -> None:
    extras.require("typst", "pdf", "PDF")


def _no_glyph(quoted: str) -> InputError:
    text = re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), quoted)
    cause = f"no installed font has the character {character_name(text[0])}"
    return InputError(cause, "Install a font that has it, or replace it.")


def compiled(source: str, images: Mapping[str, bytes]) -> bytes:
    """Typst can read only the figures and the built-in templates, and nothing is put on disk.

    As PDF/A, a missing glyph is an error.
    """
    import typst

    project: Any = {**images, "main.typ": source.encode()}
    root = str(Path(__file__).with_name("templates"))
    try:
        found = typst.compile(project, root=root, pdf_standards=["a-2b"], pdf_tags=False)
    except typst.TypstError as error:
        if found_text := _UNSET.search(error.message):
            raise _no_glyph(found_text[1]) from None
        raise Unsupported(f"Typst cannot set the sheet: {error.diagnostic}") from None
    assert isinstance(found, bytes)
    return found
