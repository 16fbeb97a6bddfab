"""What a player may be called."""

import secrets
import unicodedata
from typing import Final

from impatience_engine.seeds import PADDING

from ..errors import Code, Refusal
from ..limits import MAX_NAME_LENGTH

_DIRECTION_CONTROLS: Final = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_BLANK_LETTERS: Final = "\u115f\u1160\u2800\u3164\uffa0"

# The Russian animals are all masculine, so that any adjective agrees.
_WORDS: Final = {
    "en": (
        "Bold Brave Bright Calm Clever Eager Jolly Keen Lucky Merry Nimble Plucky Quick Quiet Sly Swift",
        "Badger Beaver Crane Falcon Fox Hare Heron Lynx Marten Otter Owl Panda Puffin Raven Tiger Wolf",
    ),
    "ru": (
        "Бодрый Быстрый Верный Весёлый Добрый Зоркий Ловкий Лихой Мудрый Резвый Смелый Тихий Хитрый Храбрый Шустрый",
        "Барсук Бобр Волк Ворон Дельфин Ёж Енот Журавль Заяц Кит Лис Лось Сокол Соболь Тигр Филин",
    ),
}


def friendly_name(language: str = "en") -> str:
    return " ".join(secrets.choice(words.split()) for words in _WORDS[language])


def clean_name(typed: str, longest: int = MAX_NAME_LENGTH) -> str:
    name = unicodedata.normalize("NFC", typed.strip(PADDING))
    categories = [unicodedata.category(character) for character in name if character not in _BLANK_LETTERS]
    if {"Cc", "Cs", "Zl", "Zp"} & set(categories) or set(name) & set(_DIRECTION_CONTROLS):
        raise Refusal(Code.BAD_NAME, "a name is one line of text, with no control characters")
    name = " ".join(name.split())
    if not any(category[0] in "LNPS" for category in categories):
        raise Refusal(Code.BAD_NAME, "a name needs a visible character")
    if len(name) > longest:
        raise Refusal(Code.BAD_NAME, f"a name has at most {longest} characters, but this one has {len(name)}")
    return name
