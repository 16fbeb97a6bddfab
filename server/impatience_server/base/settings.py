"""What the operator sets in the environment."""

from ipaddress import ip_network
from typing import Literal

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from .addresses import Network
from .errors import CannotStart
from .outbound_hosts import Host, read_host


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="IMPATIENCE_", env_ignore_empty=True, frozen=True)

    database_url: str = Field(default="", validation_alias="DATABASE_URL", repr=False)
    redis_url: str = Field(default="", validation_alias="REDIS_URL", repr=False)
    rate_limits: bool = True
    contact: str = Field(default="", max_length=200)
    origins: str = ""
    trusted_proxies: str = ""
    outbound_hosts: str = ""
    shed_load: bool | None = None
    metrics_host: str = "127.0.0.1"
    metrics_port: int = Field(default=0, ge=0, le=65_000)
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["info", "warning"] = "info"
    worker: bool = True
    deal_pool: int = Field(default=20, ge=0, le=10_000)

    @field_validator("*", mode="before")
    @classmethod
    def _trim(cls, value: object) -> object:
        return value.strip() if isinstance(value, str) else value

    @field_validator("log_format", "log_level", mode="before")
    @classmethod
    def _fold(cls, value: str) -> str:
        return value.lower()

    @property
    def extra_origins(self) -> list[str]:
        return [origin.rstrip("/") for origin in _words(self.origins)]

    @field_validator("trusted_proxies")
    @classmethod
    def _are_networks(cls, value: str) -> str:
        _networks(value)
        return value

    @property
    def proxies(self) -> list[Network]:
        return _networks(self.trusted_proxies)

    @field_validator("outbound_hosts")
    @classmethod
    def _are_hosts(cls, value: str) -> str:
        _hosts(value)
        return value

    @property
    def extra_hosts(self) -> list[Host]:
        return _hosts(self.outbound_hosts)


def _words(text: str) -> list[str]:
    return text.lower().replace(",", " ").replace(";", " ").split()


def _networks(text: str) -> list[Network]:
    return [ip_network(word, strict=False) for word in _words(text)]


def _hosts(text: str) -> list[Host]:
    return [read_host(word) for word in _words(text)]


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as errors:
        error = errors.errors()[0]
        expected = {"bool_parsing": "expected on or off", "int_parsing": "expected a whole number"}.get(
            error["type"], error["msg"]
        )
        raise CannotStart(f"IMPATIENCE_{str(error['loc'][0]).upper()} is {error['input']!r}: {expected}") from None
