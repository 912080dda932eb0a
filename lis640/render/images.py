"""The images that Markdown names. They are read once, and then travel as data."""

import base64
import io
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from lis640_grader.errors import InputError

MAX_BYTES = 2_000_000
FORMATS = ("PNG", "JPEG", "GIF")  # those that every notebook, LMS and PDF shows
_EMBEDDED = re.compile(r"data:image/(png|jpeg|gif);base64,[A-Za-z0-9+/]+=*")
_ORIENTATION = 0x0112  # its tag in Exif


class Image(Struct, frozen=True):
    name: str  # as Markdown's parser gives it
    address: str  # a data: URL


Images = tuple[Image, ...]


def data_address(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def content_at(address: str) -> tuple[str, bytes]:
    """The kind and the content that `data_address` was given."""
    kind, _, encoded = address.removeprefix("data:image/").partition(";base64,")
    return kind, base64.b64decode(encoded)


def address_of(name: str, images: Images) -> str:
    """Empty for an image that is neither among these nor written out. It is never remote."""
    if _EMBEDDED.fullmatch(name):
        return name
    return next((image.address for image in images if image.name == name), "")


def in_words(description: str, name: str) -> str:
    """What stands for an image where it cannot be shown."""
    file = "" if name.startswith("data:") else unquote(name)
    about = ", in ".join(filter(None, [description, file]))
    return f"[Image: {about}]" if about else "[Image]"


def image_names(texts: Iterable[str]) -> list[str]:
    """The files that these texts name."""
    if not (illustrated := [text for text in texts if "![" in text]):
        return []
    from lis640.render.markdown import found_in

    names = (str(image.attrs["src"]) for text in illustrated for image in found_in(text, "image"))
    return [name for name in dict.fromkeys(names) if not _EMBEDDED.fullmatch(name)]


def image_path(folder: Path, name: str) -> Path:
    return folder / unquote(name).replace("\\", "/")


def read_image(folder: Path, name: str) -> Image:
    import PIL.Image
    import PIL.ImageOps

    if re.match(r"\w{2,}:|//", name):
        raise InputError(f"The image {name[:200]} is not fetched. Save it in {folder.resolve()}.")
    if not (path := image_path(folder, name)).is_file():
        raise InputError(f"The image {unquote(name)} is missing: there is no {path.resolve()}.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"The image {path} is over {MAX_BYTES // 10**6} MB. Save it smaller.")
    try:
        content = path.read_bytes()
        picture = PIL.Image.open(io.BytesIO(content), formats=FORMATS)
        picture.load()
    except (OSError, SyntaxError, PIL.Image.DecompressionBombError) as error:
        raise InputError(f"The image {path} cannot be read. Save it as PNG or JPEG.") from error
    kind = "jpeg" if picture.format == "MPO" else str(picture.format).lower()  # a phone's JPEG
    if picture.getexif().get(_ORIENTATION, 1) != 1:  # only some viewers would turn it upright
        PIL.ImageOps.exif_transpose(picture).save(upright := io.BytesIO(), kind)
        content = upright.getvalue()
    return Image(name, data_address(kind, content))
