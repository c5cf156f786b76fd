"""The base of every record, and the digest that names them."""

from hashlib import blake2b

import msgspec

DAY_MS = 86_400_000
"""Every time in a record is in milliseconds since 1970."""
END_OF_TIME = 2**62


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    """Immutable, and stored without its defaults: changing a default needs a migration."""


def digest(*parts: object, salt: bytes = b"") -> str:
    """Sixteen hex digits for these values. With the ledger's salt, they cannot be guessed back."""
    data = "\0".join(map(str, parts)).encode("utf-8", "surrogatepass")
    return blake2b(data, digest_size=8, key=salt).hexdigest()
