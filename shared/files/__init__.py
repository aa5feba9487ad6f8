"""Files of any format. Call what opens one through `ProcessPool`: parsers can hang or crash."""
