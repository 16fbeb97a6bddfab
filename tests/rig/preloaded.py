"""The libraries that `forked.py` loads once for all its forks."""
# ruff: noqa: F401

import gc

import argon2
import asyncpg
import httptools
import httpx
import icalendar
import jinja2
import msgspec
import openskill.models
import prometheus_client
import psutil
import pydantic_settings
import redis.asyncio
import starlette.applications
import structlog
import typer
import uvicorn
import uvloop
import webpush
import websockets.asyncio.client
import websockets.server

# A collection in a fork would copy every page that holds these.
gc.freeze()
