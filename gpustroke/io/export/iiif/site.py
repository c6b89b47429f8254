"""The folder as a whole: each page's canvas with its image and annotations, and the manifest that lists them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, urlsplit

from gpustroke.errors import UsageError
from gpustroke.io.export.findings import Findings
from gpustroke.io.export.iiif import tiles
from gpustroke.io.export.iiif.annotations import CONTEXT, Canvas, annotation_page, notes, too_many, words
from gpustroke.io.export.page_pictures import colour_image
from gpustroke.io.folder import write_whole
from gpustroke.io.names import digest
from gpustroke.io.store.page_record import PageRecord
from gpustroke.io.store.reader import Store
from gpustroke.pictures.overlay import encoded

BASE_URL = "http://localhost:8000"
MANIFEST = "manifest.json"


def checked_base(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise UsageError(
            f"The base URL is where the folder will be served, such as https://example.org/iiif; not {url}."
        )
    return quote(url.strip().rstrip("/"), safe=":/%[]~@+,;=")


@dataclass(frozen=True)
class Site:
    """The `folder`, which will be served at `base`."""

    store: Store
    folder: Path
    base: str
    _canvases: dict[str, dict[str, Any]] = field(default_factory=dict)

    def add_page(self, record: PageRecord, findings: Sequence[Findings], path: Path) -> str:
        """Writes what its canvas needs, and returns the page of all its annotations, which is to go to `path`."""
        key, details = digest(record.page), record.details
        name = details.get("canvas") or f"{self.base}/canvas/{key}"
        canvas = Canvas(record, name, details.get("manifest") or f"{self.base}/{MANIFEST}")
        url = f"{self.base}/{quote(path.relative_to(self.folder).as_posix())}"
        links: dict[str, Any] = {"annotations": [{"id": url, "type": "AnnotationPage"}]}
        if grouped := too_many(findings):
            single = [found for found in findings if not any(found is other for other in grouped)]
            squares = f"{self.base}/squares/{key}.json"
            write_whole(self.folder / f"squares/{key}.json", annotation_page(canvas, squares, single, grouped))
            each = {"id": url, "type": "Dataset", "format": "application/json", "label": {"en": ["Each find"]}}
            links = {"annotations": [{"id": squares, "type": "AnnotationPage"}], "seeAlso": [each]}
        image, thumbnail = self._image(record, f"images/{key}")
        part = details.get("target")
        target = "{}#xywh={:.0f},{:.0f},{:.0f},{:.0f}".format(name, *part) if part else name
        paintings = f"{self.base}/painting/{key}"
        painting = {"id": f"{paintings}/1", "type": "Annotation", "motivation": "painting"}
        self._canvases[record.page] = {
            **{"id": name, "type": "Canvas", "label": words(record.page)},
            **{"width": canvas.size[0], "height": canvas.size[1]},
            **notes(record),
            **({"thumbnail": [{"id": thumbnail, "type": "Image", "format": "image/jpeg"}]} if thumbnail else {}),
            "items": [
                {"id": paintings, "type": "AnnotationPage", "items": [painting | {"body": image, "target": target}]}
            ],
            **links,
        }
        return annotation_page(canvas, url, findings)

    def _image(self, record: PageRecord, folder: str) -> tuple[dict[str, Any], str | None]:
        """The library's where it has one, and else tiles in that folder. Also the address of a thumbnail."""
        served = record.served or {"url": record.source if "canvas" in record.details else None}
        url, service, address = served["url"], served.get("service"), f"{self.base}/{folder}"
        if url:
            return {"id": url, "type": "Image"} | ({"service": [service]} if service else {}), None
        image = {"id": f"{address}/full/max/0/default.jpg", "type": "Image", "format": "image/jpeg"}
        if service:  # It gave only pieces. Viewers ask it for theirs, and other programs get the store's preview.
            write_whole(self.folder / f"{folder}.jpg", encoded(self.store.read_image(record.page, "preview"), ".jpg"))
            return image | {"id": f"{address}.jpg", "service": [service]}, None
        picture = colour_image(self.store, record)
        for name, content in tiles.service_files(picture, address):
            write_whole(self.folder / folder / name, content)
        height, width = picture.shape[:2]
        described = {"width": width, "height": height, "service": [tiles.service_reference(address)]}
        return image | described, tiles.smallest_url(address, width, height)

    def write_manifest(self, records: Sequence[PageRecord]) -> None:
        merged: dict[str | int, dict[str, Any]] = {}
        for place, record in enumerate(records):
            canvas = self._canvases[record.page]
            # Pages that are parts of one canvas share it again.
            first = merged.setdefault(canvas["id"] if "target" in record.details else place, canvas)
            for key in canvas.keys() & {"items", "annotations", "seeAlso"} if first is not canvas else ():
                first[key] = first.get(key, []) + canvas[key]
        head = {"@context": CONTEXT, "id": f"{self.base}/{MANIFEST}", "type": "Manifest"}
        content = {"label": words(PurePosixPath(self.store.folder.root).name), "items": list(merged.values())}
        write_whole(self.folder / MANIFEST, json.dumps(head | content, indent=1))
