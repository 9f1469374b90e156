"""What the entries of `copy` under [repo] stand for."""

import glob
import os


def files_to_copy(root: str, entry: str) -> list[str]:
    """The file or folder of that name, else whatever it matches as a pattern; as paths from `root`."""
    if os.path.exists(os.path.join(root, entry)):
        return [entry]
    return glob.glob(entry, root_dir=root, recursive=True, include_hidden=True)
