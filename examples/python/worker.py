#!/usr/bin/env python3
"""Offers this machine to a pool over HTTP, and runs the Command of each request that it is granted to.

It needs only Python 3.9, on Linux or macOS. docs/scheduler.md walks through it.
"""

from __future__ import annotations

import argparse
import json
import logging
import os
import random
import signal
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import Callable
from http.client import HTTPException, HTTPResponse
from typing import Any

Json = dict[str, Any]
log = logging.getLogger()

CALL_SECONDS = 10
# A watch that is silent for so long is opened again, in case its connection is dead.
WATCH_SECONDS = 60


class Unavailable(Exception):
    """There was no answer, so a write may or may not have happened."""


class Refused(Exception):
    """The server's answer was an error, which a retry would not change."""


def pause() -> None:
    """Waits between attempts, at random so that workers do not all return at once."""
    time.sleep(random.uniform(0.1, 0.5))


class Server:
    def __init__(self, url: str, token: str) -> None:
        self.url = url
        self.headers = {"Content-Type": "application/json"}
        if token:
            self.headers["Authorization"] = f"Bearer {token}"

    def open(self, path: str, body: Json, timeout: float) -> HTTPResponse:
        request = urllib.request.Request(f"{self.url}/v1/{path}", json.dumps(body).encode(), self.headers)
        try:
            return urllib.request.urlopen(request, timeout=timeout)
        except urllib.error.HTTPError as error:
            failure = Unavailable if error.code in (502, 503, 504) else Refused
            raise failure(f"{path}: {error.read().decode(errors='replace')}") from None

    def call(self, path: str, body: Json, wanted: Callable[[], bool]) -> Json:
        """Sends the same request until it is answered, or is no longer wanted."""
        while True:
            try:
                with self.open(path, body, CALL_SECONDS) as response:
                    return json.load(response)
            except (OSError, HTTPException, Unavailable) as error:
                if not wanted():
                    raise Unavailable(f"{path}: {error}") from None
            pause()

    def write(self, path: str, body: Json, wanted: Callable[[], bool]) -> Json:
        """Gives every attempt the same operation id, so that the write happens only once."""
        return self.call(path, {**body, "operation_id": str(uuid.uuid4())}, wanted)


class Worker:
    def __init__(self, server: Server, name: str, cpus: int, ttl: float) -> None:
        self.server, self.name, self.cpus, self.ttl = server, name, cpus, ttl
        self.id = {"kind": "KIND_RESOURCE", "name": name}
        # Renewals are the one source of what is known about claims. The watch only asks for an early one.
        self.renew_now = threading.Event()
        self.claims: set[str] = set()
        self.safe_until = 0.0
        self.jobs: dict[str, threading.Thread] = {}

    def advertise(self, wanted: Callable[[], bool]) -> None:
        attributes = {
            "Name": {"string": self.name},
            "PartitionableSlot": {"bool": True},
            "MachineResources": {"string": "Cpus"},
            "Cpus": {"int": str(self.cpus)},
            "Requirements": {"expr": "isString(other.Command)"},
        }
        ttl = f"{self.ttl:.3f}s"
        request = {"kind": "KIND_RESOURCE", "ttl": ttl, "accept_within": ttl, "ads": [{"attributes": attributes}]}
        failure = self.server.write("advertise", request, wanted)["results"][0].get("failure")
        if failure:
            raise Refused(failure["message"])
        log.info("%s is in the pool", self.name)

    def keep_renewing(self) -> None:
        while True:
            self.renew_now.clear()
            # The server starts the lease no sooner than this, however late its answer comes.
            sent = time.monotonic()
            try:
                lease = self.server.call("renew", {"ids": [self.id]}, lambda: False)["leases"][0]
            except Unavailable:
                pause()
                continue
            self.claims = {claim["id"] for claim in lease["claims"]}
            if not lease.get("failure"):
                self.safe_until = sent + self.ttl
                self.start_jobs(lease["claims"])
                self.renew_now.wait(self.ttl / 3)
            elif lease["failure"]["reason"] != "NO_SUCH_AD":
                raise Refused(lease["failure"]["message"])
            elif lease["cause"] == "CAUSE_WITHDRAWN":
                log.info("%s was withdrawn", self.name)
                return
            else:
                self.advertise(lambda: True)

    def keep_watching(self) -> None:
        request: Json = {"claims_only": True, "filter": {"resources": [self.name]}}
        while True:
            try:
                with self.server.open("watch", request, WATCH_SECONDS) as stream:
                    for line in stream:
                        part = json.loads(line).get("result")  # or else an error, which ends the stream
                        if part and not part["more"]:
                            request["after"] = part["revision"]
                        if part and part["snapshot"]:
                            log.info("the watch starts from a snapshot")
                        if part and (part["snapshot"] or part["events"]):
                            self.renew_now.set()
            except (OSError, HTTPException, ValueError, Unavailable):
                pass  # ValueError is a line that was cut short
            except Refused as error:
                log.warning("%s; renewals bring the claims meanwhile", error)
                time.sleep(5)
            pause()

    def start_jobs(self, claims: list[Json]) -> None:
        """Starts each claim that is not running, also one that was stopped while the server was down."""
        self.jobs = {claim: job for claim, job in self.jobs.items() if job.is_alive()}
        for claim in claims:
            if claim["id"] not in self.jobs:
                self.jobs[claim["id"]] = threading.Thread(target=self.serve, args=(claim["id"], claim["request"]))
                self.jobs[claim["id"]].start()

    def serve(self, claim: str, request: str) -> None:
        def held() -> bool:
            return claim in self.claims and time.monotonic() < self.safe_until

        def listed() -> bool:
            return claim in self.claims

        try:
            self.server.write("claims/accept", {"id": claim}, held)
            status = self.run(self.command_of(request, held), claim, held)
            if status is None:
                log.info("%s: stopped, as the claim has ended or the lease may have", request)
                return
            log.info("%s: exit %d", request, status)
            result = {
                "outcome": "OUTCOME_FAILED" if status else "OUTCOME_SUCCEEDED",
                "attributes": {"attributes": {"ExitCode": {"int": str(status)}}},
            }
            self.server.write("claims/release", {"id": claim, "result": result}, listed)
        except Unavailable as error:
            log.warning("%s: given up for now: %s", request, error)
        except (OSError, ValueError, Refused) as error:
            log.warning("%s: handing it back: %s", request, error)
            self.refuse(claim, listed)

    def refuse(self, claim: str, wanted: Callable[[], bool]) -> None:
        try:
            self.server.write("claims/refuse", {"id": claim}, wanted)
        except (Unavailable, Refused) as error:
            log.warning("claim %s: %s", claim, error)

    def command_of(self, request: str, wanted: Callable[[], bool]) -> str:
        query = {
            "kind": "KIND_REQUEST",
            "filter": {"requests": [request]},
            "projection": ["Command"],
            "evaluate": True,
            "format": "AD_FORMAT_ATTRIBUTES",
        }
        for entry in self.server.call("query", query, wanted)["entries"]:
            command = entry["ad"]["attributes"].get("Command", {})
            if "string" in command:
                return command["string"]
        raise Refused("the request is gone, or has no Command")

    def run(self, command: str, claim: str, held: Callable[[], bool]) -> int | None:
        """Returns the command's exit status, or None if it had to be stopped."""
        env = {**os.environ, "SYMMATCH_TOKEN": "", "SYMMATCH_RESOURCE": self.name, "SYMMATCH_CLAIM": claim}
        if not held():
            return None
        with subprocess.Popen(["sh", "-c", command], env=env, start_new_session=True) as process:
            while held():
                try:
                    return process.wait(0.05)
                except subprocess.TimeoutExpired:
                    pass
            os.killpg(process.pid, signal.SIGKILL)  # also whatever the command has started
        return None

    def offer(self) -> None:
        start = time.monotonic()
        self.advertise(lambda: time.monotonic() < start + 30)
        threading.Thread(target=self.keep_watching, daemon=True).start()
        try:
            self.keep_renewing()
        except KeyboardInterrupt:
            pass
        finally:
            self.claims = set()
            for job in self.jobs.values():
                job.join()
        # Every command has stopped, so their jobs need not wait for the lease to run out.
        self.server.write("withdraw", {"ids": [self.id]}, lambda: False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="http://127.0.0.1:7619", help="the URL of the matchmaker's --http")
    parser.add_argument("--name", required=True, help="a name that no other worker has")
    parser.add_argument("--cpus", type=int, default=os.cpu_count(), help="the cores to offer")
    parser.add_argument("--ttl", type=float, default=15, help="seconds after its loss that its jobs go elsewhere")
    args = parser.parse_args()
    if not args.ttl > 0 or not args.server.startswith(("http://", "https://")):
        parser.error("give a --ttl above zero, and a --server such as http://127.0.0.1:7619")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server = Server(args.server.rstrip("/"), os.environ.get("SYMMATCH_TOKEN", ""))
    try:
        Worker(server, args.name, args.cpus, args.ttl).offer()
    except (Unavailable, Refused) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
