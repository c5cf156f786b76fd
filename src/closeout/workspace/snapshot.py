"""The content of a workspace at one moment."""

from array import array
from collections.abc import Callable, Iterator, Mapping
from itertools import compress

from closeout.domain.record import Record
from closeout.workspace.merkle import ABSENT, EMPTY, build, split_digests
from closeout.workspace.stamps import UNTRUSTED


class Folder(Record, frozen=True, array_like=True, gc=False):
    """What counts in one folder. The columns are packed: an object per file would be far larger."""

    stamp: int = UNTRUSTED
    listing: str = ""
    """A digest of all its entries, content or not."""
    markers: tuple[str, ...] = ()
    """Those of them that bring rules."""
    rules: str = ""
    """The key of the scope by which `files` and `subfolders` were chosen."""
    indexes: str | None = None
    """The state of git's indexes, if they had a say in that choice."""
    files: str = ""
    """Here and below, names are joined by `/`."""
    subfolders: str = ""
    dismissed: str = ""
    """Those subfolders that count only for what is tracked in them."""
    joint_stamp: int = UNTRUSTED
    """While its files have this stamp together, each has its own in `stamps`."""
    stamps: bytes = b""
    """A 64-bit integer per file."""
    changed: bytes = b""
    """Likewise."""
    is_link: bytes = b""
    """A byte per file."""
    digests: bytes = b""
    newest: int = 0
    children: bytes = b""
    """An id per subfolder."""
    id: bytes | None = None
    """None until all the rest is known."""

    def file_names(self) -> list[str]:
        return split_names(self.files)

    def contents(self) -> dict[str, bytes]:
        pairs = zip(self.file_names(), split_digests(self.digests), strict=True)
        return {name: digest for name, digest in pairs if digest != ABSENT}

    def subfolder_names(self) -> list[str]:
        return [f"{name}/" for name in split_names(self.subfolders)]

    def build(self) -> tuple[bytes, dict[bytes, bytes]]:
        children = [ABSENT if each == EMPTY else each for each in split_digests(self.children)]
        names = self.file_names() + self.subfolder_names()
        return build(names, split_digests(self.digests) + children)


def split_names(joined: str) -> list[str]:
    return joined.split("/") if joined else []


class Snapshot:
    """Two snapshots have the same `id` if, and only if, they have the same `files`."""

    def __init__(self, top: bytes, folders: Mapping[str, Folder]) -> None:
        """`folders` are keyed by prefix: "" for the root, else a path that ends in `/`."""
        self._folders = folders
        self.id = top.hex()
        self.files: Mapping[str, str] = _Files(folders)
        """Path to content digest."""
        self.newest = max(folder.newest for folder in folders.values())
        """When any of the files last changed, in nanoseconds."""

    def layout(self) -> dict[str, str]:
        """Equal for two snapshots only if they have the same paths, and quicker to compare."""
        return {
            prefix: "/".join(folder.contents()) if ABSENT in folder.digests else folder.files
            for prefix, folder in self._folders.items()
        }

    def touched_since(self, ns: int) -> list[str]:
        """Files that were written, made or moved after `ns`, with the same content or not."""
        return sorted(
            prefix + name
            for prefix, folder in self._folders.items()
            if folder.newest > ns
            for name, changed in zip(folder.file_names(), array("q", folder.changed), strict=True)
            if changed > ns
        )

    def links(self) -> list[str]:
        return [
            prefix + name
            for prefix, folder in self._folders.items()
            if 1 in folder.is_link
            for name in compress(folder.file_names(), folder.is_link)
        ]

    def nodes(self, stored: Callable[[str], bool]) -> dict[str, bytes]:
        """The nodes that are not yet stored. A stored folder is taken to be stored whole."""
        missing: dict[str, bytes] = {}
        waiting = [("", self.id)]
        while waiting:
            prefix, folder_id = waiting.pop()
            if folder_id in missing or stored(folder_id):
                continue
            folder = self._folders[prefix]
            for node_id, data in folder.build()[1].items():
                if not stored(node_id.hex()):
                    missing[node_id.hex()] = data
            children = zip(folder.subfolder_names(), split_digests(folder.children), strict=True)
            waiting += ((prefix + name, each.hex()) for name, each in children if each != EMPTY)
        return missing


class _Files(Mapping[str, str]):
    """Unpacks only the folders that are asked about."""

    def __init__(self, folders: Mapping[str, Folder]) -> None:
        self._folders = folders
        self._unpacked: dict[str, dict[str, bytes]] = {}

    def __getitem__(self, path: str) -> str:
        cut = path.rfind("/") + 1
        prefix, name = path[:cut], path[cut:]
        if prefix not in self._unpacked and prefix in self._folders:
            self._unpacked[prefix] = self._folders[prefix].contents()
        if digest := self._unpacked.get(prefix, {}).get(name):
            return digest.hex()
        raise KeyError(path)

    def __iter__(self) -> Iterator[str]:
        for prefix, folder in self._folders.items():
            yield from map(prefix.__add__, _present(folder))

    def __len__(self) -> int:
        return sum(len(_present(folder)) for folder in self._folders.values())


def _present(folder: Folder) -> list[str]:
    return list(folder.contents()) if ABSENT in folder.digests else folder.file_names()
