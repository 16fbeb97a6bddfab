"""From a seed to a shuffle and a commitment. All of this is a storage format."""

import unicodedata
from hashlib import sha256
from typing import Final

from .cards import NAMES, Cards
from .errors import BadSeed

MAX_SEED_LENGTH: Final = 64

# Unicode's White_Space and the BOM. `str.strip()` would also take U+001C to U+001F, which are refused instead.
PADDING: Final = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)


def text_seed(seed: object) -> str:
    """The seed as it is, if it is text."""
    if not isinstance(seed, str):
        raise BadSeed(f'expected the seed to be text, such as "apple" or "42", but got {type(seed).__name__}')
    return seed


def clean_seed(typed: str) -> str:
    """The one spelling of a seed. Errors never repeat it, since it may be secret."""
    seed = text_seed(typed).strip(PADDING).lower()
    # Normalising joins at most four characters into one, and is slow on a long run of accents.
    if len(seed) <= 4 * MAX_SEED_LENGTH:
        seed = unicodedata.normalize("NFC", seed)
    if not 1 <= len(seed) <= MAX_SEED_LENGTH:
        raise BadSeed(f"a seed has 1 to {MAX_SEED_LENGTH} characters, but this one has {len(seed)}")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in seed):
        raise BadSeed("a seed can't hold control characters or lone surrogates")
    return seed


def shuffle(seed: str, decks: int) -> Cards:
    """The cards of a clean seed, in the order in which they are dealt."""
    numbers = sorted(range(decks * len(NAMES)), key=lambda number: sha256(f"deal:{seed}:{number}".encode()).digest())
    return bytes(number % len(NAMES) for number in numbers)


def commitment(variant: str, seed: str) -> str:
    return sha256(f"commit:{variant}:{seed}".encode()).hexdigest()
