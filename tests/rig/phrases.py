import tomllib

from impatience_server.base.bundle import bundled


def own_phrases(code):
    """What the language's file holds, with nothing filled in from English."""
    sections = tomllib.loads((bundled("client/web/locales") / f"{code}.toml").read_text("utf-8"))
    del sections["language"]
    return {f"{section}.{name}": phrase for section, named in sections.items() for name, phrase in named.items()}
