"""Reading `.foxroom/config.yaml`."""

from contextlib import suppress

from foxroom.core.errors import FoxroomError, did_you_mean
from foxroom.core.files import LARGEST_CONFIG
from foxroom.git.checkout import Checkout
from foxroom.git.program import ask
from foxroom.git.provenance import provenance
from foxroom.git.refs import default_branch
from foxroom.git.trees import changes_between, read_blobs
from foxroom.store import layout
from foxroom.store.layout import FORMAT, SYNC_BRANCH, WITH_CODE

_CHOICES = {
    "task_files": ("immediate", "on-commit"),
    "history": (WITH_CODE, SYNC_BRANCH),
    "sync": ("manual", "live"),
    "claims": ("local", "confirmed"),
}


def trusted_settings(checkout: Checkout, content: bytes) -> tuple[dict[str, str], bool]:
    """Return the settings to go by, and whether they are this content's.

    A stranger's branch must not change where rooms are sent.
    """
    path = f"{checkout.root}/{layout.CONFIG}"
    unvouched = provenance(checkout, layout.FOLDER, {layout.CONFIG: content})[layout.CONFIG].unvouched
    if unvouched is None:
        return _parse(checkout, path, content), True
    trusted = default_branch_settings(checkout) or {}
    try:
        strangers = _parse(checkout, path, unvouched)
    except FoxroomError:  # nor must it stop every command
        return trusted, False
    settings = _parse(checkout, path, content)
    accepted = trusted | {name: value for name, value in settings.items() if strangers.get(name) != value}
    return accepted, accepted == settings


def newer_settings(checkout: Checkout, candidates: list[str], content: bytes) -> dict[str, str] | None:
    """Return the default branch's settings, if they have changed since this checkout's branch left it with this
    content.
    """
    tips = list(default_branch(checkout, candidates).values())
    for tip, theirs in zip(tips, _versions(checkout, [f"{tip}:{layout.CONFIG}" for tip in tips]), strict=True):
        fork = ask(checkout, "merge-base", "HEAD", tip) if theirs not in (b"", content) else None
        if fork and _versions(checkout, [f"{fork}:{layout.CONFIG}"]) == [content]:
            with suppress(FoxroomError):  # whoever merges that is told
                return _parse(checkout, f"{tip}:{layout.CONFIG}", theirs)
    return None


def default_branch_settings(checkout: Checkout) -> dict[str, str] | None:
    for ref in default_branch(checkout):
        for file in changes_between(checkout, None, ref, layout.CONFIG):
            if file.new and file.path == layout.CONFIG:
                return _parse(checkout, f"{ref}:{layout.CONFIG}", _versions(checkout, [file.new])[0])
    return None


def _versions(checkout: Checkout, names: list[str]) -> list[bytes]:
    return list(read_blobs(checkout, names, LARGEST_CONFIG))


def _parse(checkout: Checkout, path: str, content: bytes) -> dict[str, str]:
    from foxroom.core.document import BrokenDocument, Document

    def bad(problem: str, hint: str) -> FoxroomError:
        return FoxroomError("bad_config", f"{path}:{problem}.", hint)

    try:
        fields = {field.name: field for field in Document.parse(content, LARGEST_CONFIG).fields}
    except BrokenDocument as error:
        raise bad(str(error), f"Mend it, or take the committed one: git restore {layout.CONFIG}") from None
    if found := fields.get("format"):
        number = (found.value or "").strip().removesuffix(".0")
        if not number.isdecimal() or len(number) > 9:
            raise bad(f"{found.line}: format is not a whole number", f"Write `format: {FORMAT}`.")
        if int(number) > FORMAT:
            raise FoxroomError(
                "newer_format",
                f"{path} has format {number}, and this Foxroom reads format {FORMAT}.",
                "Please upgrade Foxroom, the way you installed it.",
            )
    settings = {}
    for name, choices in _CHOICES.items():
        if (found := fields.get(name)) and (found.value is not None or not found.scalar):
            settings[name] = value = "-".join((found.value or "").lower().replace("_", " ").split())
            if value not in choices:
                local = " To keep rooms in one clone: foxroom init --history local" if name == "history" else ""
                hint = f"{did_you_mean(value, choices)}Write one of: {', '.join(choices)}.{local}"
                raise bad(f"{found.line}: {name} cannot be {found.value!r}", hint)
    if (found := fields.get("sync_ref")) and (ref := (found.value or "").strip()):
        settings["sync_ref"] = ref if ref.startswith("refs/") else f"refs/heads/{ref}"
        if not ref.isprintable() or ask(checkout, "check-ref-format", settings["sync_ref"]) is None:
            raise bad(f"{found.line}: {ref!r} cannot name a ref", "Write a branch's name, such as foxroom-sync.")
    return settings
