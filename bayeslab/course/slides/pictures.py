"""Pictures held in the page itself."""

import base64

FRAMES = "application/vnd.bayeslab.frames+json"  # the type of a recorded explorer


def data_url(mime_type: str, content: str | bytes) -> str:
    """An address that holds the picture. Notebooks keep all but SVG in base 64 already.

    >>> data_url("image/svg+xml", "<svg/>")
    'data:image/svg+xml;base64,PHN2Zy8+'
    """
    if isinstance(content, str) and content.lstrip().startswith("<"):
        content = content.encode("utf-8")
    encoded = base64.b64encode(content).decode() if isinstance(content, bytes) else content
    return f"data:{mime_type};base64,{''.join(encoded.split())}"
