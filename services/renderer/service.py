"""The renderer turns a draft's address into a checked PDF."""

from accessio.services.renderer.dropping import drop_files
from accessio.services.renderer.handlers import capture_documents
from accessio.services.renderer.printing import PrintSettings
from accessio.shared.queue.messages.pipeline import CaptureDocument, DropFiles
from accessio.shared.service import Handler, Service

SERVICE = Service(
    handlers=[
        Handler(DropFiles, drop_files, batch=100),
        Handler(CaptureDocument, capture_documents, batch=100, concurrency=24, per_lane=2),
    ],
    settings=[PrintSettings],
)
