"""Pictures held in the page itself."""

import base64
import io

from PIL import Image, ImageOps

FRAMES = "application/vnd.bayeslab.frames+json"  # the type of a recorded explorer
LARGE = 500_000  # bytes, above which a picture is reduced to what a projector can show
PROJECTOR = (1920, 1080)


def data_url(mime_type: str, content: str | bytes) -> str:
    """An address that holds the picture. Notebooks keep all but SVG in base 64.

    >>> data_url("image/svg+xml", "<svg/>")
    'data:image/svg+xml;base64,PHN2Zy8+'
    """
    if isinstance(content, str):
        content = content.encode("utf-8") if "<" in content else base64.b64decode(content)
    if len(content) > LARGE and mime_type in ("image/png", "image/jpeg"):
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
        image.thumbnail(PROJECTOR)
        image.save(file := io.BytesIO(), "WEBP", quality=90, method=2)
        mime_type, content = "image/webp", file.getvalue()
    return f"data:{mime_type};base64,{base64.b64encode(content).decode()}"
