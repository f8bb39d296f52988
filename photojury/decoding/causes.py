"""Why a file is not scored, where several readers can find the same fault."""

CUT_OFF = "the file is cut off (truncated), or still being written; copy or upload it again"
RAW = "the file is a camera RAW; export it as a JPEG"
VIDEO = "the file is a video, not a photo"


def unsupported(what: str) -> str:
    return f"the file is a {what}, not a photo in a format that can be read"
