"""Turns the images that a quiz's HTML names into files that go with it."""

import hashlib
import html
import re
from xml.etree.ElementTree import Element

from lis640.render.images import Images, address_of, content_at

# As `block_html` writes them. A question's figure has no style.
_IMAGE = re.compile(r'<img src="([^"]*)"( alt="([^"]*)" style=[^>]*>)')


def link_images(holder: Element, images: Images, folder: str) -> dict[str, bytes]:
    """Points the HTML in `holder` at files in `folder`, whose names tell students nothing."""
    files = {}

    def linked(image: re.Match[str]) -> str:
        if not (address := address_of(html.unescape(image[1]), images)):
            return image[3]
        kind, content = content_at(address)
        files[name := f"{hashlib.sha256(content).hexdigest()[:16]}.{kind}"] = content
        return f'<img src="{folder}/{name}"{image[2]}'

    holder.text = holder.text and _IMAGE.sub(linked, holder.text)
    return files


def without_images(text: str) -> str:
    """Each gives way to its description."""
    return _IMAGE.sub(r"\3", text)
