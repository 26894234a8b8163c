"""Starts an unpacked navd as systemd would, and lists its grids once it says that it is ready.

usage: supervise.py ROOT MAPS
"""
import os
import socket
import subprocess
import sys


def main(root: str, maps: str) -> None:
    notices = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    path = os.path.abspath(f"{root}/notify")
    notices.bind(path)
    notices.settimeout(60)
    address = f"unix:{root}/navd.sock"
    env = {"NOTIFY_SOCKET": path, "NAVD_LISTEN": address, "NAVD_MAPS": maps}
    with subprocess.Popen([f"{root}/usr/bin/navd"], env=env) as daemon:
        try:
            assert notices.recv(100) == b"READY=1"
            subprocess.run([f"{root}/usr/bin/navctl", "list", "--address", address], check=True)
        finally:
            daemon.terminate()


main(*sys.argv[1:])
