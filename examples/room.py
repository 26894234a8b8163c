"""A room loop over stock gRPC: a guard patrols the demo level while crates fall in its way.

See docs/grpc.md for how to generate navd/v1 and run this.
"""
import itertools
import os
import time
import uuid
from typing import Any, Callable

import grpc

from navd.v1 import nav_pb2 as pb
from navd.v1 import nav_pb2_grpc

TICK_SECONDS = 0.05
OUTAGE = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)
LOST = (grpc.StatusCode.NOT_FOUND, grpc.StatusCode.ABORTED)

Cell = tuple[int, int]


def place(cell: Cell) -> pb.Place:
    return pb.Place(col=cell[0], row=cell[1])


def move_crate(cell: Cell) -> pb.EditOp:
    shape = {"cells": {"col": cell[0], "row": cell[1]}}
    return pb.EditOp(put_obstacle={"id": "crate", "shape": shape})


class Room:
    def __init__(self, nav: nav_pb2_grpc.NavStub, name: str) -> None:
        self.nav = nav
        self.name = name
        self.epoch = ""
        self.crate: list[pb.EditOp] = []  # all that it takes to rebuild the grid from its level
        self.guard, self.goal, self.other_end = (2, 2), (44, 17), (2, 2)
        self.path: list[Cell] = []  # the cells ahead; empty when a plan is needed

    def call(self, method: Callable[..., Any], request: Any) -> Any:
        """Sends the request until it is answered, so it must be safe to repeat."""
        metadata = [("navd-key", self.name)]
        if token := os.environ.get("NAVD_TOKEN"):
            metadata.append(("authorization", f"Bearer {token}"))
        while True:
            try:
                return method(request, metadata=metadata, timeout=2, wait_for_ready=True)
            except grpc.RpcError as error:
                if error.code() not in OUTAGE:
                    raise
                time.sleep(TICK_SECONDS)

    def clone(self) -> None:
        request = pb.PutGridRequest(grid=self.name, clone_of="demo", ttl_seconds=60)
        self.epoch = self.call(self.nav.PutGrid, request).epoch
        self.path = []

    def send(self, ops: list[pb.EditOp]) -> None:
        """One Batch. Its id makes a repeat safe, and its epoch shows a grid that is not ours."""
        batch = pb.BatchRequest(grid=self.name, request_id=str(uuid.uuid4()), if_epoch=self.epoch)
        if ops:
            batch.calls.add(edit={"ops": ops})
        if not self.path:
            ends = {"from": place(self.guard), "to": place(self.goal)}
            batch.calls.add(path={**ends, "output": "CELLS", "watch": "guard"})
        for result in self.call(self.nav.Batch, batch).results:
            self.take(result)

    def take(self, result: pb.BatchResult) -> None:
        if result.HasField("error"):
            raise RuntimeError(result.error.message)
        if "guard" in result.edit.stale or result.edit.watches_lost:
            print("watches lost" if result.edit.watches_lost else "stale", flush=True)
            self.path = []
        if result.HasField("path"):
            cells = result.path.cells
            self.path = list(zip(cells[2::2], cells[3::2]))

    def tick(self, number: int) -> None:
        ops = []
        if number % 10 == 0 and len(self.path) > 5:
            ops = self.crate = [move_crate(self.path[3])]
        while True:
            try:
                self.send(ops)
                break
            except grpc.RpcError as error:
                if error.code() not in LOST:
                    raise
            self.clone()
            ops = self.crate
            print("rebuilt", flush=True)
        if self.path:
            self.guard = self.path.pop(0)
        if self.guard == self.goal:
            print("arrived", flush=True)
            self.goal, self.other_end = self.other_end, self.goal


def main() -> None:
    channel = grpc.insecure_channel(os.environ.get("NAVD_ADDRESS", "127.0.0.1:7420"))
    room = Room(nav_pb2_grpc.NavStub(channel), "python-room")
    room.clone()
    for number in itertools.count():
        room.tick(number)
        time.sleep(TICK_SECONDS)


if __name__ == "__main__":
    main()
