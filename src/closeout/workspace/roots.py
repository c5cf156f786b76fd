"""Which workspace a directory belongs to."""

import os


def find_root(cwd: str) -> str:
    """The real path of the enclosing repository's root, else of the directory itself."""
    start = folder = os.path.realpath(cwd)
    # A repository of dotfiles does not make one workspace of everything below the home directory.
    while not is_too_wide(folder):
        marker = os.path.join(folder, ".git")
        # Sandboxes leave an empty `.git` folder behind as a mount point. That is no repository.
        if os.path.isfile(marker) or os.path.lexists(os.path.join(marker, "HEAD")):
            return folder
        folder = os.path.dirname(folder)
    return start


def is_too_wide(folder: str) -> bool:
    """Whether a real path is the home directory or the top of a file system."""
    home = os.path.realpath(os.path.expanduser("~"))
    return os.path.normcase(folder) == os.path.normcase(home) or folder == os.path.dirname(folder)
