"""The lists: front pages, covers, elimination, search order and votes wanted."""
