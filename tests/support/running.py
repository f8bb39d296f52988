"""The service as its users run it: real `photojury` processes, reached over HTTP."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import httpx

from tests.support.servers import free_port, wait_until

TOKEN = "a-token-for-tests"
PHOTOJURY = Path(sys.executable).with_name("photojury")


class Running:
    """Processes that share one set of settings, given as PHOTOJURY_* variables.

    Leaving the `with` block ends them. If it is left by an error, their output is printed.
    """

    def __init__(self, folder, environment=None, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        defaults = {"data": self.folder / "data", "port": free_port(), "token": TOKEN}
        defaults |= {"flower_port": free_port(), "engine": "paper"}
        self.settings = {k: v for k, v in (defaults | settings).items() if v is not None}
        self.environment = os.environ | (environment or {})
        self.environment |= {f"PHOTOJURY_{k.upper()}": str(v) for k, v in self.settings.items()}
        self.url = f"http://127.0.0.1:{self.settings['port']}"
        headers = {"Authorization": f"Bearer {TOKEN}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)
        self.processes = {}

    def start(self, *arguments, name=None, cwd=None, program=PHOTOJURY):
        name = name or str(arguments[0])
        with self.log(name).open("ab") as log:
            self.processes[name] = subprocess.Popen(
                [program, *map(str, arguments)],
                cwd=cwd or self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self.processes[name]

    def up(self, *arguments):
        self.start("up", *arguments)
        self.await_api()
        return self

    def command(self, *arguments):
        """Run one command to its end."""
        return subprocess.run(
            [PHOTOJURY, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def await_api(self, seconds=180):
        def answers():
            ended = [name for name, process in self.processes.items() if process.poll()]
            assert not ended, f"{ended} ended."
            with contextlib.suppress(httpx.TransportError):
                return self.http.get("/healthz").is_success

        wait_until(answers, seconds, "the API")

    def log(self, name):
        return self.folder / f"{name}.log"

    def get(self, path, **parameters):
        """The JSON of a call that succeeds, and None for a 404."""
        answer = self.http.get(quote(path), params=parameters)
        return None if answer.status_code == 404 else answer.raise_for_status().json()

    def status(self):
        return self.get("/v1/status")

    def send(self, *events):
        receipt = self.http.post("/v1/events", json=list(events)).raise_for_status().json()
        assert receipt["rejected"] == []

    def run_job(self, job, **parameters):
        self.http.post(f"/v1/jobs/{job}", params=parameters).raise_for_status()

    def stop(self, name, ending=signal.SIGTERM):
        process = self.processes.pop(name)
        process.send_signal(ending)
        try:
            return process.wait(20)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        self.http.close()
        # `up` ends its children itself, also when it is killed.
        for name in list(self.processes):
            self.stop(name, signal.SIGKILL)
        if error:
            for log in self.folder.glob("*.log"):
                print(f"--- {log.name}\n{log.read_text(errors='replace')[-6000:]}")
