"""XML, written as nested calls."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def tag(name: str, /, *inside: Element | str, **attributes: str) -> Element:
    """An underscore after an attribute's name is dropped, as in `continue_`."""
    element = Element(name, {key.removesuffix("_"): value for key, value in attributes.items()})
    element.text = "".join(part for part in inside if isinstance(part, str)) or None
    element.extend(part for part in inside if not isinstance(part, str))
    return element


def xml_bytes(root: Element) -> bytes:
    ElementTree.indent(root, " ")
    text = _NOT_IN_XML.sub("", ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
