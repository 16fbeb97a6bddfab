"""Logs each event as one escaped line on stderr. Tracebacks leave out variables, which may hold seeds."""

import logging
import sys

import structlog

log: structlog.typing.FilteringBoundLogger = structlog.get_logger()


def configure_logs(log_format: str = "text", level: str = "info") -> None:
    renderers: list[structlog.typing.Processor] = [
        structlog.dev.ConsoleRenderer(
            colors=False, repr_native_str=True, exception_formatter=structlog.dev.plain_traceback
        )
    ]
    if log_format == "json":
        renderers = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    shared: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    structlog.configure(
        wrapper_class=structlog.make_filtering_bound_logger(level),
        processors=[*shared, *renderers],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    libraries = logging.StreamHandler()
    formatter = structlog.stdlib.ProcessorFormatter
    libraries.setFormatter(
        formatter(processors=[formatter.remove_processors_meta, *renderers], foreign_pre_chain=shared)
    )
    logging.basicConfig(level=logging.WARNING, handlers=[libraries])
