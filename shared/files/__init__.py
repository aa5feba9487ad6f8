"""Files of any format. Their parsers can hang or crash: call these through `ProcessPool`."""
