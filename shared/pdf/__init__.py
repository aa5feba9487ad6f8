"""Reading PDFs. PDFium is not thread-safe and can crash: call these through `ProcessPool`."""
