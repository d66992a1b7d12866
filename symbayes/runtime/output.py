"""Writing files so that an input is never lost, and an earlier output stays whole until the end."""

from __future__ import annotations

import io
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from symbayes.kernel.errors import InputError


def require_writable(out: Path, inputs: Iterable[Path]) -> None:
    try:
        if out.is_dir():
            raise InputError(f"{out} is a folder", "Name a file.")
        if out.exists() and any(each.exists() and out.samefile(each) for each in inputs):
            raise InputError(f"{out} is one of the inputs", "Choose another name for the output.")
    except OSError as error:
        raise _unwritable(out, error) from None


def save(files: Mapping[Path, bytes], inputs: Iterable[Path]) -> None:
    """All are written under other names first, and then moved into place."""
    inputs = list(inputs)
    drafts: dict[Path, Path] = {}
    path = Path()
    try:
        for path, data in files.items():
            require_writable(path, inputs)
            target = Path(os.path.realpath(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = draft = target.with_name(f".{secrets.token_hex(8)}.part")
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise _unwritable(path, error) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _unwritable(path: Path, error: OSError) -> InputError:
    mend = "Is it open in another program?" if isinstance(error, PermissionError) else ""
    return InputError(f"{path} cannot be written: {error.strerror}", mend)


def zipped(members: Mapping[str, bytes]) -> bytes:
    """An archive with no dates in it, so that the same sheet gives the same file."""
    out = io.BytesIO()
    with ZipFile(out, "w") as archive:
        for name, data in members.items():
            member = ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, ZIP_DEFLATED)
    return out.getvalue()
