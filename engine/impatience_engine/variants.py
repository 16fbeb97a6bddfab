"""Every family's variants, by name. Whatever lists the variants reads them from here."""

from typing import Final

from .errors import UnknownVariant, quoted
from .games.backbone import rules as backbone
from .games.freecell import rules as freecell
from .games.klondike import rules as klondike
from .games.variant import Variant

VARIANTS: Final[dict[str, Variant]] = {
    variant.name: variant for variant in (*klondike.VARIANTS, *backbone.VARIANTS, *freecell.VARIANTS)
}

KLONDIKE_1, KLONDIKE_3, VEGAS, BACKBONE = (VARIANTS[name] for name in ("klondike-1", "klondike-3", "vegas", "backbone"))
FREECELL: Final = freecell.FREECELL


def find_variant(name: str) -> Variant:
    """Look a variant up, forgiving letter case and stray spaces."""
    if not isinstance(name, str):
        raise UnknownVariant(f"expected the variant to be text, but got {type(name).__name__}")
    if variant := VARIANTS.get(name.strip().lower()):
        return variant
    raise UnknownVariant(f"expected one of the variants {', '.join(VARIANTS)}, but got {quoted(name)}")
