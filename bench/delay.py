"""Simulates a slow network with a TCP relay on loopback that delays whatever a client sends."""

import socket
import socketserver
import threading
import time


def copy(source: socket.socket, sink: socket.socket, delay: float) -> None:
    try:
        while data := source.recv(1 << 20):
            time.sleep(delay)
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
    except OSError:
        pass  # the other side has gone


def start_relay(port: int, delay: float) -> int:
    """Relays to `port` until the program ends. Returns the port that the relay listens on."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection(("127.0.0.1", port)) as server:
                threading.Thread(
                    target=copy, args=(self.request, server, delay), daemon=True
                ).start()
                copy(server, self.request, 0)

    relay = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
    relay.daemon_threads = True
    threading.Thread(target=relay.serve_forever, daemon=True).start()
    return relay.server_address[1]
