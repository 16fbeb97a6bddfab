"""The load at which a node saturates, and what it does past that."""

import httpx

from .driver import drive, percentile_ms, seat_racers
from .games import scripts
from .stage import Stage

_RACERS = 2000
_PACES = (2, 4, 5, 6, 7, 8, 10, 12, 14, 16)
_SETTLE_S, _MEASURE_S = 6, 4


async def ramp(stage: Stage) -> None:
    """Stops one step after new races are first refused. Any refused or lost move fails the run."""
    racers = await seat_racers(stage.url, _RACERS, scripts(60, sum(_PACES) * (_SETTLE_S + _MEASURE_S)))
    async with httpx.AsyncClient(base_url=stage.url, trust_env=False, timeout=60) as http:
        http.headers["authorization"] = f"Bearer {(await http.post('/api/guests')).json()['token']}"
        refusals = 0
        for pace in _PACES:
            await drive(racers, pace, _SETTLE_S)
            cpu_s = stage.server_cpu_s()
            latencies = await drive(racers, pace, _MEASURE_S)
            share = (stage.server_cpu_s() - cpu_s) / _MEASURE_S
            answer = await http.post("/api/races", json={"variant": "vegas"})
            outcome = "admitted" if answer.is_success else f"refused ({answer.status_code} {answer.json()['error']})"
            figures = f"{share:.0%} of a core, p99 {percentile_ms(latencies, 99):.0f} ms"
            print(f"{pace * _RACERS:,} moves a second: {figures}; a new race is {outcome}")
            if (refusals := refusals + answer.is_error) == 2:
                return
